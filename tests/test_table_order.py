"""People sort their sheets. No order of rows changes a chance, or a draw's winners."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import fairband as fb

GRADES = {"a": 0.95, "b": 0.5, "c": 0.05}


def tables(seed, share_open=0.02):
    """Loans made over 40 days, some of the later ones open, and nine applicants."""
    rng = np.random.default_rng(seed)
    grade = rng.choice(list(GRADES), 600)
    day = rng.integers(1, 41, 600)
    status = np.where(rng.random(600) < [GRADES[g] for g in grade], "paid", "default")
    status[(day > rng.integers(15, 38)) & (rng.random(600) < share_open)] = ""
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")
    loans = pd.DataFrame({"grade": grade, "day": day, "status": status})
    loans["date"] = dates.strftime("%d/%m/%Y")
    names = pd.Index([f"A{number}" for number in range(5, 14)], name="id")
    return loans, pd.DataFrame({"grade": list("abc") * 3, "day": 41}, names)


def decide(loans, applicants, policy=None, choose=4, **timing):
    people = fb.Population.from_frame(
        loans, outcome="status", good="paid", cells=["grade"]
    )
    return people.decide(
        policy or fb.CellChaining(), loans, applicants, choose, **timing
    )


def reorderings(loans, rng):
    yield loans.sample(frac=1, random_state=rng)
    yield loans.sample(frac=1, random_state=rng).reset_index(drop=True)
    yield loans.sort_values("status")
    yield loans.sort_values(["status", "grade"], ascending=False)
    yield loans.sort_values("day", ascending=False)
    closed = loans.day + np.where(
        loans.status == "default", 2, 30
    )  # defaults show sooner
    yield loans.iloc[closed.argsort()]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("policy", "timing"),
    [
        (fb.CellChaining(), {"issued": "date"}),
        (fb.AnytimeChaining(0.05, 0.5, tolerance=0.3), {"rounds": "day"}),
        (fb.Greedy(), {"issued": "day"}),
    ],
)
def test_every_order_gives_the_decision_on_the_days_before_the_oldest_open_loan(
    seed, policy, timing
):
    loans, applicants = tables(seed, share_open=[0, 0.02, 0.1, 0.6][seed % 4])
    oldest = min(loans.day[loans.status == ""], default=np.inf)
    wanted = decide(loans[loans.day < oldest], applicants, policy)
    assert np.ptp(wanted.probabilities)
    for reordered in reorderings(loans, np.random.default_rng(seed)):
        found = decide(reordered, applicants, policy, **timing)
        assert_allclose(
            [found.lower, found.upper], [wanted.lower, wanted.upper], atol=1e-9
        )
        assert np.array_equal(found.probabilities, wanted.probabilities)
        assert found.open + found.waiting == (loans.day >= oldest).sum()


@pytest.mark.parametrize("seed", range(4))
def test_a_lender_with_a_horizon_ignores_the_order_too(seed):
    loans, applicants = tables(seed)
    policy = fb.SeasonalChaining(0.05, 100, 0.5, max_pool=9, loans_per_round=3)
    wanted = decide(
        loans.sort_values("day"), applicants, policy, rounds="day"
    ).probabilities
    assert np.ptp(wanted)
    for reordered in reorderings(loans, np.random.default_rng(seed)):
        found = decide(reordered, applicants, policy, rounds="day", issued="date")
        assert np.array_equal(found.probabilities, wanted)


@pytest.mark.parametrize("seed", range(20))
def test_evidence_with_rounds_learns_the_same_loans_whenever_they_were_added_or_settled(
    seed,
):
    rng = np.random.default_rng(seed)
    t = rng.integers(1, 12, 40)
    y = rng.random(40)
    known = np.where(rng.random(40) < 0.15, np.nan, y)
    evidence = fb.Evidence(1, 1)

    def check():
        recorded = evidence.loans
        oldest = min(recorded.t[recorded.reward.isna()], default=np.inf)
        usable = recorded.reward[recorded.t < oldest]
        wanted = (usable.mean(), len(usable) ** -0.5) if len(usable) else (0, np.inf)
        assert evidence.predict(0, [1]) == pytest.approx(wanted)

    for part in np.array_split(np.arange(40), 8):
        evidence.add(0, np.ones((len(part), 1)), known[part], t=t[part])
        check()
    for row in rng.permutation(np.flatnonzero(np.isnan(known))):
        evidence.settle(row, y[row])
        check()


def test_loans_without_a_round_go_by_their_place_among_those_with_one():
    def learnt(rewards, t):
        evidence = fb.Evidence(1, 1)
        evidence.add(0, np.ones((len(t), 1)), rewards, t=t)
        estimate, scale = evidence.predict(0, [1])
        return round(estimate / scale**2)  # the sum of the rewards learnt

    assert learnt([1, 2, np.nan, 4, 8], [None, 1, 2, 2, None]) == 1 + 2
    assert learnt([1, 2, np.nan, 4], [1, 7, None, 3]) == 1
    assert learnt([1, 2, 4, np.nan], [1, 5, None, 3]) == 1


def test_an_open_loan_needs_a_date_and_the_message_names_it():
    loans, applicants = tables(0, share_open=0)
    loans.loc[17, "status"] = " "
    with pytest.raises(ValueError, match="row 17, so that loan is still open.*issued="):
        decide(loans, applicants)


def test_rounds_that_contradict_the_dates_are_refused():
    loans, applicants = tables(0)
    with pytest.raises(ValueError, match="earlier date has a later round"):
        decide(
            loans.assign(day=41 - loans.day), applicants, issued="date", rounds="day"
        )


@pytest.mark.parametrize("reward", [1, np.nan])
def test_a_loan_of_a_later_round_is_refused(reward):
    evidence = fb.Evidence(2, 1)
    evidence.add(0, [1], reward, t=500)
    with pytest.raises(ValueError, match="round t=1 .* a loan of round 500"):
        fb.CellChaining().decide(evidence, [[1], [1]], t=1)
    evidence.add(0, [1], 1, t=2)  # the refused decision has used nothing
    assert (
        fb.CellChaining().decide(evidence, [[1], [1]], t=501).probabilities.sum() == 1
    )


def test_a_round_takes_more_loans_until_a_later_decision_has_learnt_from_it():
    evidence = fb.Evidence(2, 1)
    for t in 5, 6:
        evidence.add(0, [1], 1, t=5)
        fb.CellChaining().decide(evidence, [[1], [1]], t)
    with pytest.raises(
        ValueError, match="round 5 comes after a decision has used one of round 5"
    ):
        evidence.add(0, [1], 0, t=5)


@pytest.mark.parametrize("choose", [1, 4])
@pytest.mark.parametrize(
    "rename",
    [
        lambda table: table,
        lambda table: table.rename_axis(None),
        lambda table: table.reset_index(),
        lambda table: table.set_index("day", append=True, drop=False),
    ],
)
def test_a_recorded_draw_has_the_same_winners_however_the_applicants_are_sorted(
    choose, rename
):
    loans, applicants = tables(0, share_open=0)
    applicants = rename(applicants)
    shuffled = applicants.sample(frac=1, random_state=1)
    winners = []
    for table in applicants, shuffled:
        decision = decide(loans, table, choose=choose)
        places = [np.atleast_1d(decision.sample(seed)) for seed in range(30)]
        winners.append([frozenset(table.index[drawn]) for drawn in places])
    assert winners[0] == winners[1] and len(set(winners[0])) >= 3


def test_ids_draw_alike_whether_they_were_read_as_text_or_as_numbers():
    loans, applicants = tables(0, share_open=0)
    ids = pd.Index([100, 9, 10, 11, 8, 25, 3, 99, 1000], name="id")
    as_numbers = decide(loans, applicants.set_axis(ids), fb.Lottery())
    as_text = decide(loans, applicants.set_axis(ids.astype(str)), fb.Lottery())
    assert all(
        np.array_equal(as_numbers.sample(seed), as_text.sample(seed))
        for seed in range(9)
    )


def test_a_draw_without_a_seed_is_fresh_each_time():
    pool = np.ones((60, 1))
    decision = fb.Lottery().decide(
        fb.Evidence(1, 1), pool, 1, groups=[0] * 60, choose=30
    )
    assert not np.array_equal(
        decision.sample(), decision.sample()
    )  # a chance of 1 in 10¹⁷
    with pytest.raises(ValueError, match="rng"):
        decision.sample(True)


@pytest.mark.parametrize("again", ["A7", "a7 "])
def test_a_repeated_name_is_refused(again):
    loans, applicants = tables(0, share_open=0)
    with pytest.raises(ValueError, match=f"{again!r} is listed more than once"):
        decide(loans, applicants.rename({"A12": again}))
    with pytest.raises(ValueError, match="7 is listed more than once"):
        x = pd.DataFrame({"one": [1, 1]}, pd.Index([7, 7], name="id"))
        fb.Lottery().decide(fb.Evidence(2, 1), x, t=1)


def test_a_blank_name_is_refused_but_repeated_row_numbers_are_no_names():
    loans, applicants = tables(0, share_open=0)
    with pytest.raises(ValueError, match="has no 'id'"):
        decide(loans, applicants.rename({"A12": ""}))
    twice = pd.concat([applicants.reset_index(drop=True)] * 2)
    assert decide(loans, twice).probabilities.sum() == pytest.approx(4)
