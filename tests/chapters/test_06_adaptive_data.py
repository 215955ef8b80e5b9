"""Chapter 6's two simulators, against fairband and against a plain matrix inverse."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import fairband as fb
from fairband.book import blockwise, full_rank
from fairband.book.diagonal import DiagonalInstance

ROUNDS = 300
# A large δ makes intervals miss, so that the runs contain unfair rounds.
POLICIES = [
    (fb.IntervalChaining(0.9, ROUNDS, sigma=1), False),
    (fb.IntervalChaining(0.9, ROUNDS, explore=False, sigma=1), False),
    (fb.IntervalChaining(0.9, ROUNDS, sigma=1), True),
    (fb.IntervalChaining(0.9, ROUNDS, fit="exploration", sigma=1), False),
]


def replay(policy, draws, uniform=False):
    """Play the run a round at a time with fairband alone, on the coins drawn before."""
    d = draws.d
    menu = np.vstack([np.eye(d), np.full(d, d**-0.5)])
    evidence, rows = fb.Evidence(k=2, d=d), []
    for i, (kind, rival) in enumerate(zip(draws.kind, draws.rival, strict=True)):
        x, quality = [menu[kind], rival * menu[0]], [0.0, rival]
        decision = policy.decide(evidence, x, t=i + 1)
        explored = bool(draws.dice[i] < decision.exploration)
        chained = fb.chain(decision.lower, decision.upper)
        won = draws.heads[i] if explored or uniform or chained.all() else chained[0]
        group = 0 if won else 1
        evidence.add(group, x[group], quality[group] + draws.noise[i], explored)
        chances = decision.probabilities
        unfair = fb.is_unfair(quality, chances)
        rows.append(
            (decision.lower, decision.upper, chances[0], won, chained.all(), unfair)
        )
    names = "lower", "upper", "chance", "won", "lottery", "unfair"
    columns = (np.array(column).T for column in zip(*rows, strict=True))
    return SimpleNamespace(**dict(zip(names, columns, strict=True)))


def assert_same_run(fast, slow):
    np.testing.assert_allclose(
        fast.centre - fast.width, slow.lower, rtol=1e-7, atol=1e-10
    )
    np.testing.assert_allclose(
        fast.centre + fast.width, slow.upper, rtol=1e-7, atol=1e-10
    )
    np.testing.assert_allclose(fast.chance, slow.chance)
    for name in "won", "lottery", "unfair":
        np.testing.assert_array_equal(getattr(fast, name), getattr(slow, name))


@pytest.mark.parametrize(("policy", "uniform"), POLICIES)
@pytest.mark.parametrize(("d", "size"), [(2, 1000), (5, 37)])
def test_every_round_agrees_with_fairband(policy, uniform, d, size):
    draws = blockwise.draw(DiagonalInstance(d, rare=0.25, weak=0.2), ROUNDS, seed=0)
    fast = blockwise.play(policy, draws, uniform=uniform, size=size)
    assert_same_run(fast, replay(policy, draws, uniform))
    assert blockwise.ever_unfair(policy, draws, uniform, size) == fast.unfair.any()
    assert policy.fit == "exploration" or 0 < fast.lottery.mean() < 1


def test_a_run_of_the_interactive_figure_agrees_with_fairband():
    policy = fb.IntervalChaining(0.05, 800, explore=False, sigma=1)
    draws = blockwise.draw(DiagonalInstance(4, rare=0, weak=0), 800, seed=0)
    fast = blockwise.play(policy, draws)
    assert_same_run(fast, replay(policy, draws))
    assert 0 < fast.lottery.mean() < 1


def test_an_all_rounder_reveals_the_last_unseen_feature():
    policy = POLICIES[1][0]
    draws = blockwise.draw(DiagonalInstance(3), 9, seed=0)
    draws.kind[:] = 3, 3, 0, 0, 1, 2, 2, 3, 1
    draws.heads[:] = True
    fast = blockwise.play(policy, draws)
    assert np.isinf(fast.width[0]).tolist() == [1, 0, 1, 0, 1, 0, 0, 0, 0]
    assert_same_run(fast, replay(policy, draws))


@pytest.mark.parametrize("shift", [-3, 3])
def test_unfair_rounds_are_those_that_fairband_finds(shift, monkeypatch):
    monkeypatch.setattr(
        "fairband.policies.base.sigma_warning", lambda *_: None
    )  # σ is wrong on purpose
    policy = POLICIES[0][0]
    draws = blockwise.draw(DiagonalInstance(3, rare=0.25, weak=0.3), ROUNDS, seed=1)
    draws.noise[draws.heads] += shift  # group 0's intervals now miss, below or above
    fast = blockwise.play(policy, draws, size=50)
    assert fast.unfair.any()
    assert blockwise.ever_unfair(policy, draws, size=50)
    assert_same_run(fast, replay(policy, draws))


def test_block_size_changes_no_loan():
    policy = fb.IntervalChaining(0.05, 20_000, sigma=1)
    draws = blockwise.draw(DiagonalInstance(100), 20_000, seed=0)
    short, long = (blockwise.play(policy, draws, size=size) for size in (150, 20_000))
    np.testing.assert_array_equal(short.won, long.won)


def collapse(draws, won, t):
    """Return the loans made before round t, in a few rows, and that round's applicants.

    The row √n x with reward S/√n gives the same G and Xᵀy as n loans at x with total
    reward S.
    """
    d, ours, noise = draws.d, won[: t - 1], draws.noise[: t - 1]
    kind, rival = draws.kind[: t - 1][ours], draws.rival[: t - 1][~ours]
    menu, evidence = DiagonalInstance(d).menu(), fb.Evidence(k=2, d=d)
    root = np.sqrt(np.bincount(kind, minlength=d + 1))
    totals = np.bincount(kind, noise[ours], d + 1)
    evidence.add(0, root[:, None] * menu, totals / np.maximum(root, 1))
    length = np.linalg.norm(rival)
    if length > 0:
        evidence.add(1, length * menu[0], rival @ (rival + noise[~ours]) / length)
    return evidence, np.array([menu[draws.kind[t - 1]], draws.rival[t - 1] * menu[0]])


def test_fairband_confirms_the_chapters_first_unfair_round():
    policy = fb.IntervalChaining(0.05, 200_000, sigma=1)
    draws = blockwise.draw(DiagonalInstance(1000), 200_000, seed=0)
    run = blockwise.play(policy, draws)
    i = int(run.unfair.argmax())
    decision = policy.decide(*collapse(draws, run.won, i + 1), i + 1)
    np.testing.assert_allclose(decision.lower, (run.centre - run.width)[:, i], 1e-7)
    np.testing.assert_allclose(decision.upper, (run.centre + run.width)[:, i], 1e-7)
    assert fb.is_unfair([0, draws.rival[i]], decision.probabilities)


@pytest.mark.parametrize(
    "policy",
    [
        fb.TopInterval(0.05, 9, sigma=1),
        fb.AnytimeChaining(0.05, sigma=1),
        fb.IntervalChaining(0.05, 9, sigma=2),
        fb.IntervalChaining(0.05, 9, tolerance=0.1, sigma=1),
    ],
)
def test_a_policy_that_would_be_played_wrongly_is_refused(policy):
    with pytest.raises(ValueError, match="use fb.simulate"):
        blockwise.play(policy, blockwise.draw(DiagonalInstance(3), 9, seed=0))


def replay_full_rank(instance, delta, rounds, seed):
    """Check the variant's rounds by a plain inverse. Count the decided and unfair."""
    d, menu, z = instance.d, instance.menu(), -stats.norm.ppf(delta / (4 * rounds))
    beta, G, h = np.outer([0, 10], menu[0]), np.zeros((2, d, d)), np.zeros((2, d))
    decided = unfair = 0
    for played in full_rank.play(instance, delta, rounds, seed):
        j, first, other, explored, won, noise, lead, reach = played
        x = np.array([menu[j], first * (menu[0] + (other > 0) * menu[other])])
        quality, i = (beta * x).sum(axis=1), 0 if won else 1
        if reach < np.inf:
            weights = (np.linalg.inv(G) @ x[..., None])[..., 0]
            estimates, widths = (
                (weights * h).sum(axis=1),
                z * np.sqrt((weights * x).sum(axis=1)),
            )
            expected = estimates[0] - estimates[1], widths.sum()
            # A weak rival's features are 1e-4, so the inverse can lose eight digits.
            assert (lead, reach) == pytest.approx(expected, rel=1e-6, abs=1e-8)
            chain = fb.chain(estimates - widths, estimates + widths)
            assert explored or chain[i]
            decided += not chain.all()
            unfair += not explored and not chain.all() and quality[i] < quality[1 - i]
        G[i] += np.outer(x[i], x[i])
        h[i] += x[i] * (quality[i] + noise)
    return decided, unfair


def test_the_full_rank_variant_is_the_pseudocode_with_a_plain_inverse():
    decided, _ = replay_full_rank(DiagonalInstance(4, rare=0.1), 0.05, 2000, seed=0)
    assert decided > 1000


def test_the_full_rank_variant_is_unfair_just_when_the_worse_applicant_wins_outright():
    instance, delta = (
        DiagonalInstance(2, rare=0.2, weak=0.5),
        20,
    )  # so that intervals often miss
    expected = [
        replay_full_rank(instance, delta, 50, seed)[1] > 0 for seed in range(20)
    ]
    assert [
        full_rank.ever_unfair(instance, delta, 50, seed) for seed in range(20)
    ] == expected
    assert 0 < sum(expected) < 20


@pytest.mark.slow
def test_the_full_rank_variant_is_unfair_far_more_often_than_delta_allows():
    instance, delta, runs = DiagonalInstance(1000), 0.05, 30
    unfair = sum(
        full_rank.ever_unfair(instance, delta, 400_000, seed) for seed in range(runs)
    )
    assert stats.binomtest(unfair, runs, delta, alternative="greater").pvalue < 1e-4, (
        unfair
    )
