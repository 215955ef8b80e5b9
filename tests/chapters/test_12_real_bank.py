"""Chapter 12's examples, checked apart from the chapter."""

import numpy as np

import fairband as fb
from fairband.book import Estimate


def test_a_tolerance_wins_most_of_the_prize_in_a_crowd():
    """The yardsticks come from the qualities themselves, and not from the run's regret."""
    shares = {}
    for eps in 0, 0.1:
        policy = fb.CellChaining(0.05, tolerance=eps)
        run = fb.simulate(
            policy, fb.credit(), 100, 12, 1, pool=200, choose=100, trace=True
        )
        quality = run.trace.quality
        lottery, oracle = (
            quality.mean(axis=(1, 2)),
            np.sort(quality)[..., 100:].mean(axis=(1, 2)),
        )
        earned = 2 * (quality * run.trace.probabilities).mean(axis=(1, 2))
        shares[eps] = Estimate.ratio(earned - lottery, oracle - lottery)
        assert run.unfair_beyond_tolerance <= 0.05
    assert shares[0].below(0.2) and shares[0.1].above(0.5)


def test_one_groups_gap_is_known_though_its_intervals_overlap():
    """With one feature, scores are ranked exactly when the slope's sign is known."""
    scores = np.linspace(0.90, 0.83, 8).reshape(8, 1)
    tuesday = {"x": scores, "t": 252, "groups": [0] * 8, "choose": 2}
    expected = {5: [1, 1] + [0] * 6, -5: [0] * 6 + [1, 1], 0: [0.25] * 8}
    for slope, chances in expected.items():
        past = np.linspace(0, 1, 300).reshape(300, 1)
        evidence = fb.Evidence(k=2, d=1)
        evidence.add(0, past, slope * past[:, 0])
        by_intervals = fb.AnytimeChaining(0.05, sigma=1).decide(evidence, **tuesday)
        by_gaps = fb.GapChaining(0.05, sigma=1).decide(evidence, **tuesday)
        assert by_intervals.lower.max() < by_intervals.upper.min()
        np.testing.assert_allclose(by_intervals.probabilities, 0.25)
        np.testing.assert_allclose(by_gaps.probabilities, chances)


def test_the_warm_ups_cuts_fall_at_whole_rounds():
    issued = np.repeat([1, 2, 3, 4, 5], 2)
    profit = np.array([0.9, -0.2, 1.3, 0.4, -0.6, np.nan, -1.1, np.nan, np.nan, -0.5])
    for ended, learnt in (8, 4), (5, 6):
        known = profit.copy()
        known[ended] = 2.0
        ledger = fb.Evidence(k=1, d=1)
        ledger.add(0, np.ones((10, 1)), known, t=issued)
        decision = fb.AnytimeChaining(0.05, sigma=1).decide(ledger, [[1]], t=6)
        centre = (decision.lower[0] + decision.upper[0]) / 2
        np.testing.assert_allclose(centre, known[:learnt].mean())
