"""GapChaining's regret over AnytimeChaining's, from more runs than a chapter has."""

import fairband as fb
from fairband.book import Estimate, race

TRIALS = 200


def report(
    name: str, world: fb.Instance, rounds: int, pool: int | None, choose: int
) -> None:
    """Print the ratio of the two lenders' regrets, on the same applicants."""
    regrets = []
    for policy in fb.GapChaining(0.05), fb.AnytimeChaining(0.05):
        run = fb.simulate(
            policy,
            world,
            rounds,
            TRIALS,
            pool=pool,
            choose=choose,
            per_trial=True,
            progress=False,
        )
        regrets.append(run.per_trial["total_regret"])
    print(f"{name:28} {Estimate.ratio(*regrets):.3f}")


def main() -> None:
    for name, world in race.INSTANCES.items():
        report(name, world, rounds=1000, pool=None, choose=1)
    for k in 1, 2:
        world = fb.UniformInstance(k=k, d=2, c=5)
        report(f"10 for 2 loans, k = {k}", world, rounds=500, pool=10, choose=2)


if __name__ == "__main__":
    main()
