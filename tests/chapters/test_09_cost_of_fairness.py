"""Chapter 9's ladder, and the proofs of its three bounds, checked on simulated runs."""

import numpy as np
import pytest
from scipy import integrate, stats

import fairband as fb
from fairband.book import Estimate
from fairband.book.regret_bounds import shortest_lottery

K, D, T, DELTA = 3, 2, 300, 0.05
L, S = np.sqrt(D), 5 * np.sqrt(D)


def ridge_bound(penalty):
    """The appendix's bound on RidgeFair's regret, with σ = 1."""
    reach = L**2 / penalty
    log_det = D * np.log1p(T * reach / D)
    radius = np.sqrt(log_det + 2 * np.log(K / DELTA)) + np.sqrt(penalty) * S
    Q = K * D * (1 + reach) * np.log1p(T * reach / (K * D))
    return 2 * K * radius * np.sqrt(T * Q) + 2 * L * S * DELTA * T


@pytest.fixture(scope="module", params=[0.01, 1.0, 5.0])
def played(request):
    policy = fb.RidgeFair(DELTA, bound=S, penalty=request.param, sigma=1)
    return request.param, fb.simulate(
        policy, fb.UniformInstance(K, D, c=5), T, 20, trace=True
    )


def test_regret_is_paid_for_by_width(played):
    trace = played[1].trace
    held = ((trace.lower <= trace.quality) & (trace.quality <= trace.upper)).all(
        axis=-1
    )
    width = (trace.probabilities * (trace.upper - trace.lower) / 2).sum(axis=-1)
    regret = fb.regret(trace.quality, trace.probabilities)
    assert held.any()
    assert (regret <= 2 * K * width)[held].all()


def test_the_elliptical_potential(played):
    penalty, run = played
    x = run.trace.x[0, run.trace.chosen[0, :, 0], 0]
    V = penalty * np.eye(D) + np.cumsum(
        [np.zeros((D, D)), *map(np.outer, x, x)], axis=0
    )
    q = np.einsum("mi,mij,mj->m", x, np.linalg.inv(V[:-1]), x)
    log_det = np.linalg.slogdet(V[-1] / penalty)[1]
    assert np.log1p(q).sum() == pytest.approx(log_det)
    assert q.sum() <= (1 + L**2 / penalty) * log_det
    assert log_det <= D * np.log1p(len(x) * L**2 / (D * penalty))


def test_the_bound_covers_the_chosen_widths_of_every_run(played):
    penalty, run = played
    widths = (run.trace.chosen * (run.trace.upper - run.trace.lower) / 2).sum(
        axis=(1, 2)
    )
    bound = ridge_bound(penalty)
    assert 2 * K * widths.max() + 2 * L * S * DELTA * T <= bound


def signs(rng, groups):
    """Features (±1, ±1)/√2, for which L = 1 and E xxᵀ = I/2."""
    return rng.choice([-1.0, 1.0], (*groups.shape, 2)) / np.sqrt(2)


@pytest.mark.slow
def test_the_exploration_fit_narrows_as_the_proof_says():
    k, h, horizon = 2, 2, 6000
    start = (8 * k * h * np.log(k * D * horizon)) ** 1.5
    assert start < horizon - 100
    policy = fb.IntervalChaining(DELTA, horizon, fit="exploration", sigma=1)
    rounds = np.arange(int(start) + 2, horizon + 1)
    run = fb.simulate(
        policy, fb.LinearInstance(np.eye(2), signs), horizon, 10, trace=rounds
    )
    cap = policy.quantile(k) * np.sqrt(2 * k * h) * (rounds - 1) ** (-1 / 3)
    share = (run.trace.upper - run.trace.lower) / 2 / cap[:, None]
    # G is near (3/2) n^(2/3)/kh times the identity, where the cap allows for a third of
    # that.
    assert share.max() < 1
    assert np.median(share) == pytest.approx(1 / np.sqrt(3), rel=0.05)


@pytest.mark.parametrize("horizon", [10**3, 10**6])
def test_the_exploration_bound_is_the_sum_of_the_proofs_rounds(horizon):
    k, d, length, size, gamma, sigma = 2, 2, 2.0, 3.0, 2.0, 0.5
    h, worst, n = length**2 / gamma, 2 * length * size, np.arange(1, horizon + 1)
    z = stats.norm.isf(DELTA / (2 * k * horizon))
    rounds = (2 * k * z * sigma * np.sqrt(2 * k * h) + worst) * n ** (
        -1 / 3
    ) + 2 * worst / horizon
    start = (8 * k * h * np.log(k * d * horizon)) ** 1.5
    total = rounds.sum() + worst * (start + 1)
    leading = 3 * (length * size + z * sigma * np.sqrt(2 * k**3 * h))
    bound = leading * horizon ** (2 / 3) + worst * (start + 3)
    assert total <= bound <= 1.01 * total


@pytest.mark.parametrize("k", [2, 5, 10])
def test_the_ladder_parts_after_four_k_cubed_rounds(k):
    rungs = np.arange(1, k + 1) / k

    def chained(rounds):
        w = 4 * 0.25 / np.sqrt(rounds / k)
        return fb.chain(rungs - w, rungs + w).sum()

    assert chained(4 * k**3 - 1) == k
    assert chained(4 * k**3 + 1) == 1


@pytest.mark.parametrize(
    ("k", "spacing", "sigma"), [(2, 0.1, 1), (5, 0.2, 0.5), (3, 2, 1)]
)
def test_the_tied_instance_looks_alike_for_as_long_as_the_lottery_lasts(
    k, spacing, sigma
):
    delta, tied, true = 1e-4, stats.norm(0, sigma), stats.norm(spacing / 2, sigma)
    square, _ = integrate.quad(
        lambda y: true.pdf(y) ** 2 / tied.pdf(y), -15 * sigma, 15 * sigma
    )
    second_moment = (1 + 2 / k * (square - 1)) ** shortest_lottery(
        k, spacing, delta, sigma
    )
    # The proof needs this much, and its two roundings lose about half of the exponent.
    assert delta**0.5 * (1 / (2 * k * delta**0.5)) ** 0.4 < np.sqrt(
        second_moment * delta
    )
    assert np.sqrt(second_moment * delta) <= 1 / (2 * k)


def test_even_a_lender_who_knows_the_spacing_waits_out_the_lottery():
    """Wald's test of "spaced" against "tied" is fair at a tie. None is much quicker."""
    spacing, delta, rng = 0.5, 0.01, np.random.default_rng(0)
    shift = spacing / 2

    def lottery_lengths(mean):
        # Rewards are measured from the midpoint, with the sign turned for the worse
        # group.
        rewards = rng.normal(mean, 1, (4000, 600))
        sure = np.cumsum(shift * rewards - shift**2 / 2, axis=1) >= np.log(1 / delta)
        return np.where(sure.any(axis=1), sure.argmax(axis=1) + 1, np.inf)

    assert not Estimate.of(lottery_lengths(0) < np.inf).above(delta)
    bound = shortest_lottery(2, spacing, delta)
    assert bound < np.median(lottery_lengths(shift)) < 10 * bound


@pytest.mark.parametrize(
    ("spacing", "delta", "cause"),
    [
        (0.1, 1 / 36, "delta"),
        (0.1, 0, "delta"),
        (2.1, 0.01, "spacing"),
        (0, 0.01, "spacing"),
    ],
)
def test_the_lower_bound_is_refused_outside_its_assumptions(spacing, delta, cause):
    with pytest.raises(ValueError, match=cause):
        shortest_lottery(3, spacing, delta)
