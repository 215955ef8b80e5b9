"""How time and memory grow with rounds, trials, rows and the size of a decision.

It needs Linux, for the process's peak memory.
"""

import resource
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from timing import Job, cpu_seconds, peak_bytes

import fairband as fb

MEGABYTE = 1e6
RUSAGE_UNIT = 1024  # bytes, on Linux
DELTA = 0.05


def report(name: str, usual: Job, tenfold: Job) -> None:
    """Print how much more time and memory a job takes at ten times the size."""
    usual_seconds, tenfold_seconds = cpu_seconds(usual, tenfold, repeats=2)
    usual_bytes = peak_bytes(usual)
    tenfold_bytes = peak_bytes(tenfold)
    print(
        f"{name:36}"
        f" time {tenfold_seconds / usual_seconds:5.1f}x ({tenfold_seconds:.2f} s)"
        f"   memory {tenfold_bytes / usual_bytes:4.1f}x"
        f" ({tenfold_bytes / MEGABYTE:.0f} MB)"
    )


def figure5() -> None:
    """A million trials of the paper's Figure 5, counting who is passed over."""
    rounds = 25
    share_on_diagonal = 0.9  # of group 0, whose two features are then equal

    def features(
        rng: np.random.Generator, groups: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        x = rng.uniform(-1, 1, (*groups.shape, 2))
        on_diagonal = (groups == 0) & (rng.random(groups.shape) < share_on_diagonal)
        return np.where(on_diagonal[..., None], x[..., :1], x)

    def victims(trace: fb.Trace) -> NDArray[np.intp]:
        best = trace.quality == trace.quality.max(axis=-1, keepdims=True)
        return (best & ~trace.chosen).sum(axis=(0, 1))  # (groups,)

    world = fb.LinearInstance([[1.0, 0.0], [0.5, 0.5]], features)
    policy = fb.TopInterval(DELTA, horizon=rounds, explore=False)
    fb.simulate(policy, world, rounds, trials=10**6, summarise=victims, progress=False)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RUSAGE_UNIT
    print(f"Figure 5, a million trials: the process peaked at {peak / MEGABYTE:.0f} MB")


def simulation(rounds: int, trials: int, **options: Any) -> Job:
    """Simulate the preprint's lender with two groups and two features."""
    policy = fb.IntervalChaining(DELTA, horizon=rounds, explore=False)
    world = fb.UniformInstance(k=2, d=2, c=5)
    return partial(
        fb.simulate, policy, world, rounds, trials, progress=False, **options
    )


def loading(rows: int) -> Job:
    """Make a population from the credit data, resampled to this many rows."""
    table = fb.credit_table().sample(
        rows, replace=True, random_state=0, ignore_index=True
    )
    return partial(
        fb.Population.from_frame,
        table,
        group="sex",
        outcome="repaid",
        numeric=["age", "credit_limit"],
        categorical=["education", "history"],
        good=1,
    )


def decision(policy: fb.Policy, pool: int, d: int) -> Job:
    """Decide among a pool from two groups, whose regressions are already made."""
    rng = np.random.default_rng(0)
    loans = 500
    evidence = fb.Evidence(k=2, d=d)
    evidence.add(
        group=rng.integers(2, size=loans),
        x=rng.normal(size=(loans, d)),
        reward=rng.normal(size=loans),
        t=np.arange(1, loans + 1),
    )
    x = rng.normal(size=(pool, d))
    groups = rng.integers(2, size=pool)
    policy.decide(evidence, x[:2], t=loans + 1, groups=groups[:2])
    return partial(policy.decide, evidence, x, t=loans + 1, groups=groups)


def decisions() -> None:
    """A decision's memory should grow as its input does: with the pool, and with d."""
    lenders_and_pools = [
        (fb.RidgeFair(DELTA, sigma=1, bound=1), 4000),
        (fb.AnytimeChaining(DELTA, sigma=1), 4000),
        # These compare every pair, so their time is quadratic in the pool.
        (fb.GapChaining(DELTA, sigma=1), 400),
        (fb.SeasonalChaining(DELTA, sigma=1, max_pool=400), 400),
    ]
    for policy, pool in lenders_and_pools:
        largest = decision(policy, pool, d=100)
        fewer_applicants = decision(policy, pool // 10, d=100)
        fewer_features = decision(policy, pool, d=10)
        report(f"{policy.label}, pool to {pool:,}", fewer_applicants, largest)
        report(f"{policy.label}, d to 100", fewer_features, largest)


def main() -> None:
    figure5()  # first, since the process's peak never falls

    print("At ten times the size (in brackets, the larger one's own figure):")
    usual = simulation(rounds=1000, trials=1000)
    report("rounds, 1,000 to 10,000", usual, simulation(rounds=10_000, trials=1000))
    report("trials, 1,000 to 10,000", usual, simulation(rounds=1000, trials=10_000))
    report(
        "rounds, with delay T/2",
        simulation(rounds=200, trials=500, delay=100),
        simulation(rounds=2000, trials=500, delay=1000),
    )
    with ProcessPoolExecutor(2) as cores:
        report(
            "an executor's parent, trials",
            simulation(rounds=2, trials=200_000, executor=cores),
            simulation(rounds=2, trials=2_000_000, executor=cores),
        )
    report("rows, 100,000 to 1,000,000", loading(rows=10**5), loading(rows=10**6))
    decisions()


if __name__ == "__main__":
    main()
