import gc
from collections import defaultdict

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

import fairband as fb

# Imports and parsed pages are millions of lasting objects, and each collection of
# garbage walks them.
gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def fresh_matplotlib():
    """Let no test leave its style or its figures to the next."""
    with plt.rc_context():
        yield
    plt.close("all")


@pytest.fixture
def replay():
    """Simulate, then check that `decide` repeats a trial's rounds in shuffled pools."""

    def replay(policy, instance, rounds, seed=1, choose=1, delay=0, **options):
        policy = policy.for_run(instance, choose)
        options |= {"choose": choose, "delay": delay, "trace": True}
        trace = fb.simulate(policy, instance, rounds, 3, seed, **options).trace
        evidence, rng = fb.Evidence(instance.k, instance.d), np.random.default_rng(seed)
        x, groups, reward, chosen = (
            trace.x[1],
            trace.groups[1],
            trace.reward[1],
            trace.chosen[1],
        )
        due = defaultdict(list)
        for i in range(rounds):
            order = rng.permutation(groups.shape[1])
            decision = policy.decide(
                evidence, x[i, order], i + 1, groups[i, order], choose
            )
            for name in "lower", "upper", "probabilities":
                assert_allclose(
                    getattr(decision, name),
                    getattr(trace, name)[1, i, order],
                    1e-7,
                    1e-11,
                )
            assert (
                chosen[i].sum() == choose and trace.probabilities[1, i, chosen[i]].all()
            )
            lent = i, chosen[i]
            rows = evidence.add(
                groups[lent], x[lent], np.nan, trace.explored[1, i], t=i + 1
            )
            waits = delay(None, reward[lent]) if callable(delay) else [delay] * choose
            for row, y, wait in zip(rows, reward[lent], waits, strict=True):
                due[i + wait].append((row, y))
            for row, y in due.pop(i, []):
                evidence.settle(row, y)
        assert np.ptp(trace.probabilities[1], axis=-1).any(), "a lottery shows nothing"
        return evidence

    return replay
