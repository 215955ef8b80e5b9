"""CPU time for one round of one trial: `simulate`, and learners that do not batch.

The others get their applicants ready made, and are not audited. `simulate` draws its
own and audits every round. They are different algorithms, so this compares the cost of
an experiment, not how well each learns.
"""

from functools import partial

import numpy as np
from rivals import Floats, mabwiser, numpy_linucb, vowpal_wabbit
from timing import Job, cpu_seconds

import fairband as fb

ROUNDS = 1000
MICROSECOND = 1e-6
POLICY = fb.IntervalChaining(delta=0.05, horizon=ROUNDS, explore=False, sigma=1)


def single_decisions(x: Floats, y: Floats) -> Job:
    """Play one trial a decision at a time, as the rivals do."""
    _, k, d = x.shape

    def job() -> None:
        evidence = fb.Evidence(k, d)
        rng = np.random.default_rng(0)
        for t, (pool, rewards) in enumerate(zip(x, y, strict=True), start=1):
            arm = int(POLICY.decide(evidence, pool, t).sample(rng))
            evidence.add(arm, pool[arm], rewards[arm])

    return job


ONE_AT_A_TIME = {
    "NumPy LinUCB loop": numpy_linucb,
    "Vowpal Wabbit": vowpal_wabbit,
    "MABWiser LinUCB": mabwiser,
    "decide, sample and add": single_decisions,
}


def compare(size: int, trials: int) -> None:
    """Print every learner's time with k = d = size, and its ratio to `simulate`'s."""
    world = fb.UniformInstance(k=size, d=size, c=5)
    trace = fb.simulate(fb.Lottery(), world, ROUNDS, trace=True).trace
    assert trace is not None
    x = trace.x[0].copy()  # (rounds, k, d)
    y = trace.reward[0].copy()  # (rounds, k)

    batch = partial(fb.simulate, POLICY, world, ROUNDS, trials, progress=False)
    others = [prepare(x, y) for prepare in ONE_AT_A_TIME.values()]
    batch_seconds, *other_seconds = cpu_seconds(batch, *others)
    seconds_a_trial = {"simulate": batch_seconds / trials}
    seconds_a_trial.update(zip(ONE_AT_A_TIME, other_seconds, strict=True))

    print(f"\nk = d = {size}: µs for a round of a trial, and its ratio to simulate's")
    for name, seconds in seconds_a_trial.items():
        microseconds = seconds / ROUNDS / MICROSECOND
        ratio = seconds / seconds_a_trial["simulate"]
        print(f"  {name:24} {microseconds:8.2f} {ratio:7.0f}x")


def add_in_bulk(loans: int, d: int) -> None:
    """Print the time to learn a table of old loans, over that of one least squares."""
    rng = np.random.default_rng(0)
    x = rng.random((loans, d))
    y = rng.normal(size=loans)
    groups = rng.integers(2, size=loans)

    def add_and_decide() -> None:
        evidence = fb.Evidence(k=2, d=d)
        evidence.add(groups, x, y)
        # Nothing is fitted until a decision needs it.
        fb.AnytimeChaining(delta=0.05, sigma=1).decide(evidence, x[:2], t=1)

    least_squares = partial(np.linalg.lstsq, x, y, rcond=None)
    our_seconds, numpy_seconds = cpu_seconds(add_and_decide, least_squares)
    ratio = our_seconds / numpy_seconds
    print(f"\nAdding {loans:,} loans with d = {d}, and deciding: {ratio:.1f}x lstsq")


def main() -> None:
    compare(size=2, trials=1000)
    compare(size=10, trials=500)
    add_in_bulk(loans=100_000, d=10)


if __name__ == "__main__":
    main()
