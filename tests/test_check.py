"""`check` passes right answers however written, and names the slip in wrong ones."""

import subprocess
import sys
from statistics import NormalDist

import numpy as np
import pytest
from numpy.random import default_rng
from scipy.linalg import null_space
from scipy.sparse.csgraph import connected_components
from scipy.special import erfcinv
from scipy.stats import norm, rankdata

from fairband import textbook
from fairband.book import check
from fairband.book.checker import NAMES, hint
from fairband.book.checker.lender import is_incredible


def checked(name, function):
    def renamed(*arguments):
        return function(*arguments)

    renamed.__name__ = name
    return check(renamed)


def report(result):
    return " ".join(result.message.split())


def by_pinv_of_g(A, r, v):
    inverse = np.linalg.pinv(A.T @ A)
    if not np.allclose(A.T @ A @ inverse @ v, v):
        return [v @ inverse @ A.T @ r, float("inf")]
    return [v @ inverse @ A.T @ r, (v @ inverse @ v) ** 0.5]


def by_lstsq(X, y, x):
    if len(X) == 0 or np.linalg.matrix_rank(np.vstack([X, x])) > np.linalg.matrix_rank(
        X
    ):
        return np.array([123.0, np.inf])
    a = np.linalg.lstsq(X.T, x, rcond=None)[0]
    return np.array([np.linalg.lstsq(X, y, rcond=None)[0] @ x, np.linalg.norm(a)])


def by_solve(X, y, x):
    G = X.T @ X
    unseen = null_space(G, rcond=1e-10)
    if np.abs(x @ unseen).sum() > 1e-7:
        return np.nan, np.inf
    v = np.linalg.solve(G + unseen @ unseen.T, x)
    return v @ X.T @ y, np.sqrt(v @ x)


def bare(X, y, x):
    inverse = np.linalg.pinv(X.T @ X)
    return x @ inverse @ X.T @ y, np.sqrt(x @ inverse @ x)


def interval_with(width=lambda z, sigma, s: z * sigma * s, predict=by_pinv_of_g):
    def interval(X, y, x, z, sigma):
        middle, s = predict(X, y, x)
        return middle - width(z, sigma, s), middle + width(z, sigma, s)

    return interval


def by_components(lo, hi):
    overlaps = np.maximum.outer(lo, lo) <= np.minimum.outer(hi, hi)
    labels = connected_components(overlaps)[1]
    return labels == labels[hi.argmax()]


def by_sorting(lo, hi, start=None):
    order = sorted(range(len(lo)), key=lambda i: -hi[i])
    order = order[order.index(order[0] if start is None else start) :]
    marks, floor = [0] * len(lo), lo[order[0]]
    for i in order:
        if hi[i] >= floor:
            marks[i], floor = 1, min(floor, lo[i])
    return marks


def by_search(lo, hi, start=None, overlap=lambda a, b: a <= b):
    found = [hi.argmax() if start is None else start]
    for i in found:
        for j in range(len(lo)):
            if j not in found and overlap(max(lo[i], lo[j]), min(hi[i], hi[j])):
                found.append(j)
    return [i in found for i in range(len(lo))]


def one_pass(lo, hi):
    found = {hi.argmax()}
    for j in range(len(lo)):
        if any(lo[i] <= hi[j] and lo[j] <= hi[i] for i in found):
            found.add(j)
    return [i in found for i in range(len(lo))]


def neighbours(start, lo, hi):
    return (hi >= lo[start]) & (lo <= hi[start])


def highest_middle(lo, hi):
    return np.nan_to_num((lo + hi) / 2).argmax()


def by_choice(rng, p, members, eta):
    return rng.choice(len(p), p=p)


def by_coin(rng, p, members, eta):
    return rng.integers(len(p)) if rng.uniform() < eta else rng.permutation(members)[0]


def lender(slip=None, draw=by_choice, interval=None, chain=by_search):
    """A lender of plain lists, sharing no code with ours, that makes the named slip."""
    interval = interval or interval_with()

    def play(features, rewards, budget, noise, generator, exploring=True):
        T, k, d = features.shape
        budget = {"delta": 0.05}.get(slip, budget)
        noise = {"sigma": 0.1}.get(slip, noise)
        exploring = {"always explores": True, "never explores": False}.get(
            slip, exploring
        )
        tails = {"one tail": k * T, "no union": 2}.get(slip, 2 * k * T)
        z = -NormalDist().inv_cdf(budget / tails)
        books = [[]] * k if slip == "one model" else [[] for _ in range(k)]
        chances, lent = [], []
        for t in range(T):
            ends = []
            for i in range(k):
                rows = books[i] + [(t, i)] if slip == "present" else books[i]
                rows = [(s, i) for s in range(t)] if slip == "unseen" else rows
                X = np.array([features[row] for row in rows]).reshape(-1, d)
                y = np.array([rewards[row] for row in rows])
                ends.append(interval(X, y, features[t, i], z, noise))
            members = np.flatnonzero(chain(*np.array(ends).T))
            clock = {"late": t + 2, "early": max(t, 1), "zero": t}.get(slip, t + 1)
            eta = 1 / clock ** (1 / 3) if exploring else 0
            shares = np.isin(range(k), members) / len(members)
            p = (1 - eta) * shares + eta / k
            if slip == "after the coin":
                p = np.ones(k) / k if generator.random() < eta else shares
            if slip == "once" and t < k:
                p = np.eye(k)[t]
            winner = (
                t
                if slip == "secretly once" and t < k
                else draw(generator, p, members, eta)
            )
            books[winner].append((t, winner))
            chances.append(list(shares if slip == "shares" else p))
            lent.append([i == winner for i in range(k)])
        return [chances, lent]

    return play


RIGHT = [
    *((name, getattr(textbook, name)) for name in NAMES),
    ("is_fair", lambda f, p: np.all((f[:, None] < f) | (p[:, None] >= p))),
    (
        "is_fair",
        lambda f, p: all(p[f >= each].min() >= p[f <= each].max() for each in f),
    ),
    ("is_fair", lambda f, p: int(fair_ties(f, p))),
    ("predict", by_pinv_of_g),
    ("predict", by_lstsq),
    ("predict", by_solve),
    ("quantile", lambda d, k, n: norm.ppf(1 - d / 2 / k / n)),
    ("quantile", lambda d, k, n: -NormalDist().inv_cdf(d / (2 * k * n))),
    ("quantile", lambda d, k, n: np.sqrt(2) * erfcinv(d / (k * n))),
    ("interval", interval_with()),
    ("interval", interval_with(predict=by_lstsq)),
    ("chain", by_components),
    ("chain", by_sorting),
    ("chain", by_search),
    # The highest estimate and the highest lower end are in the chain, so a full search
    # finds it.
    ("chain", lambda lo, hi: by_search(lo, hi, lo.argmax())),
    ("chain", lambda lo, hi: by_search(lo, hi, highest_middle(lo, hi))),
    ("interval_chaining", lender()),
    (
        "interval_chaining",
        lender(draw=by_coin, interval=interval_with(predict=by_lstsq)),
    ),
    (
        "interval_chaining",
        lender(draw=lambda rng, p, *_: rng.multinomial(1, p).argmax()),
    ),
    (
        "interval_chaining",
        lender(draw=lambda rng, p, *_: np.argmax(p / rng.exponential(size=len(p)))),
    ),
]


def fair_ties(f, p):
    return all(p[i] >= p[j] for i, j in np.argwhere(f[:, None] >= f))


def sorts_in_place(lo, hi):
    answer = by_search(lo, hi)
    hi.sort()
    return answer


WRONG = {
    "is_fair": [
        ("strict >", lambda f, p: not np.any((f[:, None] > f) & (p[:, None] < p))),
        ("strictly greater", lambda f, p: all(rankdata(f) == rankdata(p))),
        ("wrong way round", lambda f, p: not fair_ties(f, p)),
        (
            "every pair",
            lambda f, p: all(fair_ties(f[i : i + 2], p[i : i + 2]) for i in range(3)),
        ),
        ("Always return", lambda f, p: None if fair_ties(f, p) else False),
    ],
    "predict": [
        ("outside the row space", bare),
        ("square root", lambda *given: by_lstsq(*given) ** [1, 2]),
        ("swapped", lambda *given: by_lstsq(*given)[::-1]),
        (
            "LinAlgError",
            lambda X, y, x: bare(X, y, x) + 0 * np.linalg.inv(X.T @ X)[0, :1],
        ),
        ("wrong shape", lambda *given: by_lstsq(*given)[0]),
        ("NaN", lambda *given: (np.nan, np.nan)),
    ],
    "quantile": [
        ("wrong sign", lambda d, k, T: norm.ppf(d / (2 * k * T))),
        ("2 is missing", lambda d, k, T: norm.ppf(1 - d / (k * T))),
        ("no union bound", lambda d, k, T: norm.ppf(1 - d / 2)),
        ("leaves out k", lambda d, k, T: norm.ppf(1 - d / (2 * T))),
        ("leaves out T", lambda d, k, T: norm.ppf(1 - d / (2 * k))),
        ("whole product", lambda d, k, T: norm.ppf(1 - d / 2 * k * T)),
        ("wrong shape", lambda d, k, T: "4.15"),
    ],
    "interval": [
        ("leaves out σ.", interval_with(lambda z, sigma, s: z * s)),
        ("leaves out s(x)", interval_with(lambda z, sigma, s: z * sigma)),
        ("leaves out σs(x)", interval_with(lambda z, sigma, s: z)),
        ("s(x)² in place", interval_with(lambda z, sigma, s: z * sigma * s * s)),
        ("σ² in place", interval_with(lambda z, sigma, s: z * sigma * sigma * s)),
        ("pseudo-inverse is used outside", interval_with(predict=bare)),
        ("NaN", interval_with(predict=by_solve)),
    ],
    "chain": [
        ("direct overlaps", lambda lo, hi: neighbours(hi.argmax(), lo, hi)),
        ("strict >", lambda lo, hi: by_search(lo, hi, overlap=lambda a, b: a < b)),
        ("single pass", one_pass),
        ("highest estimate", lambda lo, hi: neighbours(highest_middle(lo, hi), lo, hi)),
        ("highest estimate", lambda lo, hi: by_sorting(lo, hi, highest_middle(lo, hi))),
        ("highest lower end", lambda lo, hi: neighbours(lo.argmax(), lo, hi)),
        ("highest lower end", lambda lo, hi: by_sorting(lo, hi, lo.argmax())),
        ("members' numbers", lambda lo, hi: np.flatnonzero(by_search(lo, hi))),
        ("changes an argument", sorts_in_place),
    ],
    "interval_chaining": [
        ("pulled once", lender("once")),
        ("pulled once", lender("secretly once")),
        ("unseen rewards", lender("unseen")),
        ("present or future", lender("present")),
        ("One model", lender("one model")),
        ("although explore is False", lender("always explores")),
        ("explore is ignored", lender("never explores")),
        ("ignores delta", lender("delta")),
        ("ignores sigma", lender("sigma")),
        ("round after", lender("late")),
        ("round before", lender("early")),
        ("t + 1", lender("zero")),
        ("leave out exploration", lender("shares")),
        ("before the lender knows", lender("after the coin")),
        ("2 is missing", lender("one tail")),
        ("no union bound", lender("no union")),
        (
            "direct overlaps",
            lender(chain=lambda lo, hi: neighbours(hi.argmax(), lo, hi)),
        ),
        ("leaves out σ.", lender(interval=interval_with(lambda z, sigma, s: z * s))),
        (
            "pseudo-inverse is used outside",
            lender(interval=interval_with(predict=bare)),
        ),
        ("not drawn by", lender(draw=lambda rng, p, members, eta: rng.choice(members))),
        ("not drawn by", lender(draw=lambda rng, p, *_: rng.integers(len(p)))),
        (
            "not drawn by",
            lender(draw=lambda rng, p, *_: rng.choice(len(p), p=p * p / (p @ p))),
        ),
        ("borrower is not drawn by", lender(draw=lambda rng, p, *_: p.argmax())),
        (
            "not with the generator",
            lambda *given: lender()(*given[:4], default_rng(7), given[5]),
        ),
        (
            "wrong sign",
            lender(interval=interval_with(lambda z, sigma, s: -z * sigma * s)),
        ),
        (
            "from the generator",
            lender(draw=lambda _, p, *rest: UNSHARED.choice(len(p), p=p)),
        ),
        ("wrong shape", lambda *given: lender()(*given)[0]),
        ("chances first", lambda *given: lender()(*given)[::-1]),
    ],
}
UNSHARED = default_rng(0)


@pytest.mark.parametrize(("name", "function"), RIGHT)
def test_a_right_answer_passes(name, function, capsys):
    result = checked(name, function)
    assert result, result.message
    assert capsys.readouterr() == (f"{name} passed.\n", "")


@pytest.mark.parametrize(
    ("name", "slip", "function"),
    [(name, *each) for name in WRONG for each in WRONG[name]],
)
def test_a_wrong_answer_fails_with_its_own_diagnosis(name, slip, function, capsys):
    result = checked(name, function)
    assert not result
    assert slip in report(result)
    for heading in "Input:", "Came back:", "Expected:", "Likely slip:":
        assert heading in result.message
    assert capsys.readouterr() == (f"{result.message}\n", "")


def unwritten(*arguments):
    raise NotImplementedError


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("stub", [lambda *_: None, lambda *_: ..., unwritten])
def test_a_stub_is_not_written_yet(name, stub):
    result = checked(name, stub)
    assert not result
    assert result.message == f"{name} is not written yet."


def test_a_function_that_calls_a_stub_is_not_blamed():
    def predict(X, y, x):
        raise NotImplementedError

    result = checked("interval", interval_with(predict=predict))
    assert result.message == "interval calls predict, which is not written yet."


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "answer", ["yes", {}, {1}, object(), [[1], [1, 2]], 1j, np.nan, [None]]
)
def test_nonsense_is_reported(name, answer):
    assert "not right yet" in checked(name, lambda *_: answer).message


def test_the_wrong_parameters_are_reported():
    def quantile(delta):
        return 2.0

    assert "in order: delta, k, T" in report(check(quantile))


def test_prints_and_warnings_inside_the_function_are_not_shown(capsys, recwarn):
    def quantile(delta, k, T):
        print(np.float64(1) / 0)
        return norm.isf(delta / (2 * k * T))

    assert check(quantile)
    assert capsys.readouterr() == ("quantile passed.\n", "")
    assert not recwarn


def test_an_unknown_name_lists_the_six():
    with pytest.raises(ValueError, match=", ".join(NAMES)):
        check(by_search)
    with pytest.raises(TypeError, match="the function itself"):
        check("chain")


def test_honest_counts_are_credible_out_to_six_standard_errors():
    chances = np.full(800, 0.25)
    error = np.sqrt(800 * 0.25 * 0.75)
    for sign in -1, 1:
        assert not is_incredible(round(200 + sign * 6 * error), chances)
        assert is_incredible(round(200 + sign * 8 * error), chances)


def test_importing_the_book_does_not_load_the_exams():
    script = "import sys, fairband.book; print('fairband.book.checker.formulas' in sys.modules)"
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
    )


def test_missing_brackets_are_named_before_the_nan():
    def quantile(delta, k, T):
        return norm.ppf(1 - delta / 2 * k * T)

    assert "Likely slip: Check the brackets" in report(check(quantile))


def test_a_small_design_is_written_out():
    def predict(X, y, x):
        return 0, 0

    assert "X = [[1], [1], [1], [1]]" in report(check(predict))


@pytest.mark.parametrize("name", NAMES)
def test_a_hint_comes_only_when_its_number_is_given(name, capsys):
    hint(name)
    listed = capsys.readouterr().out.splitlines()
    assert len(listed) >= 2
    for number, line in enumerate(listed, start=1):
        hint(name, number)
        heading, text = capsys.readouterr().out.split("\n\n")
        title = heading.removeprefix(f"Hint {number} of {len(listed)}: ")
        assert line == f'hint("{name}", {number})  # {title}'
        assert text.strip()


@pytest.mark.parametrize(
    ("name", "number", "cause"),
    [("chain", 0, "1 to 3"), ("chain", 4, "1 to 3"), (textbook.chain, 1, "in quotes")],
)
def test_a_hint_that_does_not_exist_is_refused(name, number, cause):
    with pytest.raises(ValueError, match=cause):
        hint(name, number)
