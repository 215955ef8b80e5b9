"""Each proved lender's time beside AnytimeChaining's, and how its memory grows."""

from functools import partial

from timing import Job, cpu_seconds, peak_bytes

import fairband as fb

DELTA = 0.05
ROUNDS = 1000
TRIALS = 200
TRACED_ROUNDS = 60  # fewer, since tracing the memory is slow


def proved_lenders(sigma: float, pool: int | None = None) -> list[fb.Policy]:
    """List the lenders that suit any instance. The first is the yardstick."""
    return [
        fb.AnytimeChaining(DELTA, sigma),
        fb.AnytimeChaining(DELTA, sigma, tolerance=0.1),
        fb.GapChaining(DELTA, sigma),
        fb.SeasonalChaining(DELTA, ROUNDS, sigma, max_pool=pool),
    ]


def compare(
    name: str, world: fb.Instance, policies: list[fb.Policy], pool: int | None = None
) -> None:
    """Print each policy's time over the first's, and its memory at more trials."""

    def simulation(policy: fb.Policy, rounds: int, trials: int) -> Job:
        return partial(
            fb.simulate, policy, world, rounds, trials, pool=pool, progress=False
        )

    jobs = [simulation(policy, ROUNDS, TRIALS) for policy in policies]
    times = cpu_seconds(*jobs, repeats=2)
    print(f"\n{name}: time over AnytimeChaining's, and memory at four times the trials")
    for policy, seconds in zip(policies, times, strict=True):
        usual_bytes = peak_bytes(simulation(policy, TRACED_ROUNDS, trials=1000))
        fourfold_bytes = peak_bytes(simulation(policy, TRACED_ROUNDS, trials=4000))
        print(
            f"  {policy.label:28} time {seconds / times[0]:4.2f}x"
            f"   memory {fourfold_bytes / usual_bytes:4.2f}x"
        )


def main() -> None:
    two_features = fb.UniformInstance(k=2, d=2, c=5)
    eight_features = fb.UniformInstance(k=2, d=8, c=5)
    compare("d = 2", two_features, proved_lenders(sigma=1.0))
    compare("d = 8", eight_features, proved_lenders(sigma=1.0))
    compare("credit", fb.credit(), [*proved_lenders(sigma=0.5), fb.CellChaining(DELTA)])
    compare("a pool of 10", two_features, proved_lenders(sigma=1.0, pool=10), pool=10)


if __name__ == "__main__":
    main()
