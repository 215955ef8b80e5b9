"""Numerical checks of Chapter 8's proofs, and of the correction to Theorem 3.

Tests named `test_algebra_…` check a step of a proof, and run none of the package's
code.
"""

import re
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

import fairband as fb
from fairband.book import Estimate

SIGMA, BETA = 0.7, np.array([0.8, -0.5])


@pytest.fixture(params=["full rank", "singular"])
def data(request):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6, 2))
    if request.param == "singular":
        X = np.outer(X[:, 0], [1, 0.5])
    noise = SIGMA * rng.normal(size=6)
    y = X @ BETA + noise
    return SimpleNamespace(X=X, y=y, noise=noise, G=X.T @ X, b=np.linalg.pinv(X) @ y)


def log_mixture(X, noise, lam, mu, sigma=SIGMA):
    """The closed form in the mixture lemma."""
    V, h = X.T @ X + lam * np.eye(len(mu)), X.T @ noise + lam * mu
    square = h @ np.linalg.solve(V, h) - lam * mu @ mu
    return square / (2 * sigma**2) - np.linalg.slogdet(V / lam)[1] / 2


def kappa(data, lam):
    """κ(λ), as the lemma on the wealth defines it."""
    V = data.G + lam * np.eye(2)
    second = lam * data.b @ np.linalg.solve(V, data.G @ data.b)
    return SIGMA**2 * np.linalg.slogdet(V / lam)[1] + second


def decide(policy, data, x):
    evidence = fb.Evidence(k=3, d=2)
    evidence.add(0, data.X, data.y)
    return policy.decide(evidence, [x] * 3, t=7)


def test_algebra_hoeffdings_lemma_holds_and_is_tight_for_a_fair_coin():
    rng, a = np.random.default_rng(0), np.linspace(-20, 20, 400)
    laws = [
        (np.array([0, 1]), np.array([1 - p, p])) for p in np.linspace(0.01, 0.99, 99)
    ]
    laws += [(rng.random(4), rng.dirichlet(np.ones(4))) for _ in range(100)]
    ratios = [
        logsumexp(np.outer(a, y - p @ y), b=p, axis=1) / (a**2 / 8) for y, p in laws
    ]
    assert 0.999 < np.max(ratios) <= 1


@pytest.mark.parametrize("mu", [np.zeros(2), -BETA, np.array([0.3, 1.1])])
@pytest.mark.parametrize("lam", [0.3, 2.0])
def test_algebra_the_mixture_integral_by_quadrature(data, lam, mu):
    axis, step = np.linspace(-12, 12, 161, retstep=True)
    theta = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    stakes = theta @ data.X.T / SIGMA**2  # one bet on each loan
    log_wealth = (stakes * data.noise - stakes**2 * SIGMA**2 / 2).sum(axis=1)
    log_density = stats.multivariate_normal(mu, SIGMA**2 / lam).logpdf(theta)
    integral = logsumexp(log_wealth + log_density) + 2 * np.log(step)
    assert integral == pytest.approx(log_mixture(data.X, data.noise, lam, mu), abs=1e-8)


@pytest.mark.parametrize("lam", [0.01, 1.0, 30.0])
def test_algebra_centred_on_minus_beta_the_wealth_measures_the_error(data, lam):
    error = (data.b - BETA) @ data.G @ (data.b - BETA)
    expected = (error - kappa(data, lam)) / (2 * SIGMA**2)
    assert log_mixture(data.X, data.noise, lam, -BETA) == pytest.approx(expected)


@pytest.mark.parametrize("lam", [0.01, 1.0, 30.0])
def test_algebra_the_second_term_is_what_the_penalty_adds_to_the_residuals(data, lam):
    V = data.G + lam * np.eye(2)
    ridge = np.linalg.solve(V, data.X.T @ data.y)
    penalised = np.sum((data.y - data.X @ ridge) ** 2) + lam * ridge @ ridge
    added = penalised - np.sum((data.y - data.X @ data.b) ** 2)
    assert kappa(data, lam) - SIGMA**2 * np.linalg.slogdet(V / lam)[1] == pytest.approx(
        added
    )
    assert 0 < added < lam * data.b @ data.b


@pytest.mark.parametrize("x", [[1, 0.5], [-2, 3]])
def test_algebra_with_gaussian_noise_the_next_wealth_has_the_same_mean(data, x):
    nodes, weights = np.polynomial.hermite_e.hermegauss(150)
    data.X = np.vstack([data.X, np.multiply(x, 0.3)])
    after = [
        log_mixture(data.X, np.append(data.noise, SIGMA * e), 1.0, -BETA) for e in nodes
    ]
    mean = logsumexp(after, b=weights / weights.sum())
    assert mean == pytest.approx(
        log_mixture(data.X[:-1], data.noise, 1.0, -BETA), abs=1e-8
    )


def test_algebra_on_every_path_of_coins_the_mean_wealth_falls_and_ville_holds():
    """All tosses of eight fair coins, with each row chosen from the noise so far."""
    wealth = np.ones((2**8, 9))
    for i, noise in enumerate(np.array(list(product([-0.5, 0.5], repeat=8)))):
        X = np.array(
            [[1.0, 0.0] if noise[:n].sum() >= 0 else [0.5, 1.0] for n in range(8)]
        )
        for n in range(1, 9):
            wealth[i, n] = np.exp(
                log_mixture(X[:n], noise[:n], 2.0, -BETA / 4, sigma=0.5)
            )
    for n in range(1, 9):  # paths with the same past are adjacent
        given_past = wealth.reshape(2 ** (n - 1), -1, 9).mean(axis=1)
        assert (given_past[:, n] <= given_past[:, n - 1]).all()
    for level in 1.5, 2, 5:
        assert 0 < (wealth.max(axis=1) >= level).mean() <= 1 / level


def test_an_interval_ends_where_the_wealth_reaches_k_over_delta(data):
    """Take for β the point nearest b that puts the quality on the upper end."""
    policy, x = fb.AnytimeChaining(0.05, SIGMA), np.array([2, 1])
    direction = np.linalg.pinv(data.G) @ x
    beta = data.b + direction * (decide(policy, data, x).upper[0] - x @ data.b) / (
        x @ direction
    )
    logs = [
        log_mixture(data.X, data.y - data.X @ beta, lam, -beta)
        for lam in policy.penalties[:5]
    ]
    # With coefficients of this size the package leaves out the tiny penalties too.
    assert np.exp(logsumexp(logs, b=policy.weights[:5])) == pytest.approx(3 / 0.05)


@pytest.mark.parametrize("lam", [0.3, 1.0])
@pytest.mark.parametrize("claimed", [0.0, 1.0, -2.0])
def test_algebra_the_chapters_integral_in_one_dimension(lam, claimed):
    rewards = np.array([1.2, -0.3, 1.9])
    n = len(rewards)
    b = rewards.mean()
    guesses, step = np.linspace(-12, 12, 481, retstep=True)
    factors = stats.norm.pdf(rewards - guesses[:, None]) / stats.norm.pdf(
        rewards - claimed
    )
    total = factors.prod(axis=1) @ stats.norm.pdf(guesses, scale=lam**-0.5) * step
    price = np.log(1 + n / lam) + lam * n * b**2 / (n + lam)
    assert total == pytest.approx(np.exp((n * (b - claimed) ** 2 - price) / 2))


@pytest.mark.parametrize("lam", [0.01, 1.0, 30.0])
def test_algebra_the_prices_along_the_eigenvectors_add_up_to_kappa(data, lam):
    counts, directions = np.linalg.eigh(data.G)
    means = directions.T @ data.b / SIGMA
    prices = np.log(1 + counts / lam) + lam * counts * means**2 / (counts + lam)
    assert SIGMA**2 * prices.sum() == pytest.approx(kappa(data, lam))


def test_algebra_the_specialists_wealths_multiply():
    kinds = np.array([0, 1, 1, 0, 1])
    noise = np.random.default_rng(0).normal(size=len(kinds))
    together = log_mixture(np.eye(2)[kinds], noise, 1.0, -BETA)
    apart = 0
    for kind in 0, 1:
        its_noise = noise[kinds == kind]
        apart += log_mixture(
            np.ones((len(its_noise), 1)), its_noise, 1.0, -BETA[[kind]]
        )
    assert together == pytest.approx(apart)


def test_algebra_the_first_gambler_loses_on_a_coin():
    factors = np.exp(np.array([1, -1]) - 1 / 2)
    assert factors == pytest.approx([1.65, 0.22], abs=0.005)
    assert factors.mean() == pytest.approx(0.94, abs=0.005)


def test_the_appendix_prints_the_packages_penalties_and_shares():
    appendix = (Path(__file__).parents[2] / "chapters" / "proofs.md").read_text(
        encoding="utf-8"
    )
    table = appendix.split("| Penalty")[1].split("\n\n")[0]
    table = re.sub(r"\$10\^\{(-\d+)\}\$", r"1e\1", table)
    rows = [row.strip("|").split("|") for row in table.splitlines()[2:]]
    penalties, shares = np.array(rows, dtype=float).T
    assert tuple(penalties) == fb.AnytimeChaining.penalties
    assert tuple(shares) == fb.AnytimeChaining.weights


def test_the_preprints_bound_fails_with_one_feature_but_its_intervals_hold():
    """The experiment that the corrections report, with x = β = σ = λ = 1."""
    delta = 0.05
    n = np.arange(1, 1001)
    total_noise = np.random.default_rng(0).normal(size=(5000, len(n))).cumsum(axis=1)
    size = abs(total_noise) / np.sqrt(n + 1)  # runs by loans

    quoted = np.sqrt(np.log((1 + n) / delta))
    assert Estimate.of((size > quoted).any(axis=1)).above(2 * delta)

    ours = np.sqrt(np.log(1 + n) + 2 * np.log(1 / delta))
    assert Estimate.of((size > ours).any(axis=1)).below(delta)

    error = (n + total_noise) / (n + 1) - 1
    misses = abs(error) > (quoted + 1) / np.sqrt(n + 1)
    assert Estimate.of(misses.any(axis=1)).below(delta)


@pytest.mark.parametrize("growth", [1, 3, 10])
def test_the_steps_of_the_regret_proof_hold_along_a_run(growth):
    """Each applicant's second feature is `growth` times the last one's, up to 1."""
    rng, T, k, delta, L, S = (
        np.random.default_rng(0),
        60,
        3,
        0.05,
        2**0.5,
        np.linalg.norm(BETA),
    )
    X = np.column_stack(
        [np.ones(T), np.minimum(1, 1e-4 * float(growth) ** np.arange(T))]
    )
    X[:, 1] *= rng.choice([-1, 1], T)
    noise = SIGMA * rng.normal(size=T)
    squares = np.concatenate([np.linalg.svd(X[:n])[1] ** 2 for n in range(1, T)])
    g = squares[squares > 1e-20].min()
    policy, evidence = fb.AnytimeChaining(delta, SIGMA), fb.Evidence(k, 2)
    D = 2 * np.log(1 + T * L**2 / (2 * g))
    lams, shares = np.array(policy.penalties), np.array(policy.weights)
    radii = (
        3 * SIGMA * np.sqrt(D + 2 * np.log(k / shares / delta)) + (lams**0.5 + L) * S
    )
    total = 0
    for n, x in enumerate(X):
        U, xi = X[:n].T @ X[:n] + g * np.eye(2), X[:n].T @ noise[:n]
        assert np.linalg.slogdet(U / g)[1] <= D
        assert xi @ np.linalg.solve(U, xi) <= SIGMA**2 * (
            D + 2 * np.log(k / delta)
        )  # a good run
        (estimate, s), q = evidence.predict(0, x), x @ np.linalg.solve(U, x)
        width = policy.decide(evidence, [x] * k, t=n + 1).upper[0] - estimate
        if s < np.inf:
            assert s**2 <= 2 * q * (1 + 1e-6)
            assert width <= radii[lams >= g].min() * s
        total += min(1, 2 * q) if s < np.inf else 1
        evidence.add(0, x, x @ BETA + noise[n])
    assert total <= 2 + 3 * D


def test_algebra_the_regret_bound_exceeds_the_trivial_one_on_the_preprints_instance():
    """The bound falls as g and p rise and λ falls: g = p = 1, λ = 0 give a floor."""
    T, k, d, delta, L, S = 1000, 2, 2, 0.05, 2**0.5, 5 * 2**0.5
    assert max(fb.AnytimeChaining.penalties) <= 1  # and g ≤ λ
    D = d * np.log(1 + T * L**2 / d)
    radius = 3 * np.sqrt(D + 2 * np.log(k / delta)) + L * S
    assert 2 * k * radius * np.sqrt(k * T * (d + 3 * D)) > 2 * L * S * T
