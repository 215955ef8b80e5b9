"""Evidence keeps its loans: whole, by label, and through a CSV."""

import io
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fairband as fb

ANYTIME, POOL = fb.AnytimeChaining(0.05, sigma=1), [[1.0, 0.5], [0.2, 0.9]]


def loans(n, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((n, 2))
    return rng.integers(2, size=n), x, x.sum(axis=1) + rng.normal(size=n)


def evidence_of(*batches):
    evidence = fb.Evidence(2, 2)
    for batch in batches:
        evidence.add(*batch)
    return evidence


def upper(evidence):
    return ANYTIME.decide(evidence, POOL, 1).upper


def test_a_policy_whose_settings_change_gets_the_answer_of_a_new_one():
    class Above:
        def __init__(self, bar):
            self.bar, self.wins = bar, np.zeros((2, 1))

        def learn(self, loans):
            np.add.at(self.wins, (loans.group, loans.trial), loans.reward > self.bar)

        def view(self, round):
            return self.wins

    class Mutable(fb.Policy):
        bar = 0

        def make_memory(self, k, d, trials):
            return Above(self.bar)

        def propose(self, wins, round):
            return fb.chaining.by_score(wins, 1)

    policy, evidence = Mutable(), evidence_of(([0, 0, 1], np.ones((3, 2)), [1, 1, 9]))
    assert policy.decide(evidence, POOL, 1).probabilities.tolist() == [1, 0]
    policy.bar = 5
    assert policy.decide(evidence, POOL, 1).probabilities.tolist() == [0, 1]


@pytest.mark.parametrize(
    "make", [fb.CellChaining, lambda: fb.SeasonalChaining(sigma=1), fb.Greedy]
)
def test_an_equal_policy_written_inline_learns_each_loan_once(make, monkeypatch):
    kind, learnt, evidence = type(make().make_memory(2, 2, 1)), [], fb.Evidence(2, 2)
    monkeypatch.setattr(kind, "learn", lambda memory, loans: learnt.extend(loans.t))
    for t in range(1, 6):
        evidence.add(0, [1, 0], 1, t=t)
        make().decide(evidence, np.eye(2), t + 1)
    assert learnt == [1, 2, 3, 4, 5]


def test_a_sweep_over_settings_keeps_few_memories():
    evidence = evidence_of(([0], [1, 0], 1))
    for n in range(2, 30):
        fb.CellChaining(1 / n).decide(evidence, np.eye(2), 1)
        fb.RidgeFair(0.05, 1, bound=2, penalty=n).decide(evidence, POOL, 1)
    assert len(evidence._teacher.kept) <= 4
    assert len(evidence.teach(ANYTIME.make_memory(2, 2, 1)).memory.ridges) <= 4


def interrupted(job, line):
    """Interrupt a job at the package's line-th line. Return whether it got that far."""

    def trace(frame, event, _):
        nonlocal line
        if not frame.f_code.co_filename.startswith(fb.__path__[0]):
            return None
        if event == "line":
            line -= 1
            if line < 0:
                raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        job()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    return False


@pytest.mark.parametrize("n", [1, 6, 200])
def test_an_interrupt_anywhere_records_all_of_a_call_or_none(n):
    old, new = loans(10), loans(n, seed=1)
    expected = {10: upper(evidence_of(old)), 10 + n: upper(evidence_of(old, new))}
    seen, line, cut = set(), 0, True
    while cut:
        evidence = evidence_of(old)
        upper(evidence)
        cut = interrupted(lambda: (evidence.add(*new), upper(evidence)), line)  # noqa: B023
        count = evidence.counts.sum()
        seen.add(count)
        assert_allclose(upper(evidence), expected[count], rtol=1e-12)
        line += 1 + line // 20
    assert seen == set(expected)


@pytest.mark.parametrize("singular", [False, True])
def test_many_loans_at_once_lose_no_accuracy_on_badly_scaled_columns(singular):
    rng = np.random.default_rng(0)
    plain = rng.normal(size=(9000, 4))
    y = plain @ [1, 2, 3, 4] + rng.normal(size=9000)
    mix = np.diag([1e-40, 1.0, 1e9, 1e40])
    if singular:
        mix = np.c_[mix, 3 * mix[:, 1], np.zeros(4)]
    query, b = np.array([0.3, -1, 2, 0.5]), np.linalg.lstsq(plain, y, rcond=None)[0]
    exact = query @ b, np.sqrt(query @ np.linalg.solve(plain.T @ plain, query))

    evidence = fb.Evidence(1, mix.shape[1])
    for rows in np.split(np.arange(9000), [1, 2, 5, 8990, 8999]):
        evidence.add(0, plain[rows] @ mix, y[rows])
        found = evidence.predict(0, query @ mix)
    assert_allclose(found, exact, rtol=1e-12)
    if singular:
        assert evidence.predict(0, query @ mix + np.eye(6)[4] * 1e-6)[1] == np.inf


def test_loans_kept_in_a_csv_give_the_same_decisions():
    group, x, reward = loans(300)
    evidence = fb.Evidence(2, 2)
    evidence.add(group[:9], pd.DataFrame(x[:9], columns=["age", "pay"]), reward[:9])
    evidence.add(
        group[9:], x[9:], reward[9:], explored=np.arange(291) % 3 == 0, t=range(1, 292)
    )
    past = pd.read_csv(io.StringIO(evidence.loans.to_csv(index=False)))
    resumed = fb.Evidence(2, 2)
    resumed.add(past.group, past.iloc[:, 4:], past.reward, past.explored, past.t)
    assert_allclose(
        resumed.loans.to_numpy(float, na_value=-1),
        evidence.loans.fillna(-1).astype(float),
    )
    for policy in ANYTIME, fb.IntervalChaining(0.05, 400, fit="exploration", sigma=1):
        before, after = (policy.decide(each, POOL, 300) for each in (evidence, resumed))
        assert_allclose(
            [after.lower, after.upper], [before.lower, before.upper], rtol=1e-12
        )


def test_editing_the_table_of_loans_or_the_input_changes_nothing():
    batch = loans(20)
    evidence, expected = evidence_of(batch), upper(evidence_of(batch))
    batch[1][...] = batch[2][...] = 9
    table = evidence.loans
    table.iloc[:, 3:] = 9.0
    assert np.array_equal(upper(evidence), expected)


def restored(evidence, names):
    past, again = (
        pd.read_csv(io.StringIO(evidence.loans.to_csv(index=False))),
        fb.Evidence(2, 2, names),
    )
    again.add(past.group, past.iloc[:, 4:], past.reward, past.explored, past.t)
    return again


@pytest.mark.parametrize(
    "names", [("a", "b"), ("1", "0"), ("NA", "None"), ("True", "=1+1")]
)
def test_groups_are_restored_by_name(names):
    evidence = fb.Evidence(2, 2, names)
    evidence.add([0, 0, 1], np.ones((3, 2)), [1, 2, 3])
    evidence.add(names[0], [1, 1], 4)
    assert restored(evidence, names).counts.tolist() == [3, 1]
    assert restored(evidence, names[::-1]).counts.tolist() == [1, 3]
    assert ",=" not in evidence.loans.to_csv()
    for others, cause in (None, "names=None"), (("x", "y"), "names=..x"):
        with pytest.raises(ValueError, match=cause):
            restored(evidence, others)


@pytest.mark.parametrize("name", ["t", "reward", "group", "explored"])
def test_a_feature_cannot_take_the_name_of_another_column(name):
    with pytest.raises(ValueError, match=f"no feature may be called '{name}'"):
        fb.Evidence(2, 2).add(0, pd.Series({"age": 1, name: 2}), 1)


class Polars:
    """A table that is not pandas', and that NumPy reads by position."""

    def __init__(self, frame):
        self.frame, self.columns = frame, list(frame)

    def __getitem__(self, name):
        return self.frame[name].tolist()

    def __array__(self, *_, **__):
        return self.frame.to_numpy()


class Arrow(Polars):
    def __init__(self, frame):
        self.frame, self.column_names, self.columns = frame, list(frame), [[0.0], [0.0]]


@pytest.mark.parametrize("table", [pd.DataFrame, Polars, Arrow])
@pytest.mark.parametrize("first", [np.array, pd.DataFrame])
def test_named_columns_are_matched_even_after_unnamed_ones(table, first):
    one, other = (
        table(pd.DataFrame({"u": [1.0], "v": [2.0]})[list(o)]) for o in ("uv", "vu")
    )
    adding, deciding = (evidence_of((0, first([[1.0, 2.0]]), [1])) for _ in range(2))
    adding.add(0, one, [1])
    adding.add(0, other, [1])
    assert adding.loans[["u", "v"]].to_numpy().tolist() == [[1, 2]] * 3
    ends = [ANYTIME.decide(deciding, x, 1, [0]).upper.item() for x in (one, other)]
    assert ends[0] == ends[1] < np.inf


def test_qualities_and_chances_are_matched_by_label():
    quality, chances = pd.Series({"a": 0.9, "b": 0.1}), pd.Series({"b": 0, "a": 1})
    assert not fb.is_unfair(quality, chances)
    assert fb.regret(quality, chances) == 0
    assert not fb.is_unfair(quality.to_frame().T, chances.to_frame().T).any()
    assert fb.chain(quality, pd.Series({"b": 0.2, "a": 1})).tolist() == [True, False]
    with pytest.raises(ValueError, match="labels of quality.*'c'"):
        fb.is_unfair(quality, pd.Series({"a": 1, "c": 0}))


def test_features_and_rows_are_matched_by_label():
    group, x, reward = loans(40)
    frame, plain = pd.DataFrame(x, columns=["u", "v"]), evidence_of((group, x, reward))
    evidence = fb.Evidence(2, 2)
    evidence.add(pd.Series(group)[:20][::-1], frame[:20], pd.Series(reward)[:20][::-1])
    evidence.add(group[20:], frame[20:][["v", "u"]], reward[20:])
    assert evidence.predict(0, pd.Series({"v": 0.5, "u": 1.0})) == plain.predict(
        0, [1.0, 0.5]
    )
    pool = pd.DataFrame(POOL, columns=["u", "v"])[["v", "u"]]
    decision = ANYTIME.decide(evidence, pool, 1, groups=pd.Series({1: 1, 0: 0}))
    assert np.array_equal(decision.upper, upper(plain))
    with pytest.raises(ValueError, match="labels of the evidence.*'w'"):
        evidence.predict(0, pd.Series({"u": 1.0, "w": 0.5}))
    with pytest.raises(ValueError, match="reward must have the labels of x"):
        evidence.add(0, frame[:2], pd.Series([1.0, 2.0], index=[5, 6]))


def test_a_printed_decision_carries_the_groups_names():
    decision = ANYTIME.decide(
        fb.Evidence(2, 2, names=["north", "south"]), POOL, 1, groups=[1, 0]
    )
    assert [line.split()[1] for line in repr(decision).split("\n")[1:]] == [
        "south",
        "north",
    ]


@pytest.mark.parametrize(
    "t", [0, 1.5, np.inf, "", pd.Series(["May"]), [np.datetime64("2020-01")]]
)
def test_a_bad_round_is_named_and_records_nothing(t):
    evidence = fb.Evidence(1, 1)
    with pytest.raises(ValueError, match="^t must be"):
        evidence.add(0, [[1]], [1], t=t)
    assert evidence.loans.empty


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@SUM(A1)", "\t=1", " =1"])
def test_a_feature_named_like_a_formula_is_saved_as_text_and_restored(name):
    table = pd.DataFrame({name: [1.0, 0.0], "age": [2.0, 3.0]})
    evidence = evidence_of((0, table, [1, 2]))
    assert list(evidence.loans)[4:] == [f"'{name}'", "age"]

    again = restored(evidence, names=None)
    assert again.features == [name, "age"]
    pd.testing.assert_frame_equal(again.loans, evidence.loans)
    expected = evidence.predict(0, table.iloc[0])
    assert again.predict(0, table.iloc[0][::-1]) == expected
    assert again.predict(0, evidence.loans.iloc[0, 4:]) == expected


@pytest.mark.parametrize("name", ["2020", "NA", "a=b", "'quoted'", "'", "_x"])
def test_any_other_feature_keeps_its_name_in_a_csv(name):
    evidence = evidence_of((0, pd.Series({name: 1.0, "age": 2.0}), 1))
    assert list(evidence.loans)[4:] == [name, "age"]
    assert restored(evidence, names=None).features == [name, "age"]


def test_an_old_csv_with_a_bare_formula_for_a_header_is_restored():
    past = pd.read_csv(io.StringIO("group,t,explored,reward,=1+1\n0,1,False,3,1\n"))
    evidence = fb.Evidence(1, 1)
    evidence.add(past.group, past.iloc[:, 4:], past.reward, past.explored, past.t)
    assert evidence.predict(0, pd.Series({"=1+1": 1})) == (3, 1)


def test_a_feature_given_in_both_spellings_is_refused():
    with pytest.raises(ValueError, match="name each feature once"):
        evidence_of((0, pd.Series({"=a": 1.0, "'=a'": 2.0}), 1))
