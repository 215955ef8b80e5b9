"""`Decision.explain` shows what a table of winners hides, and says only what is so."""

import pickle

import numpy as np
import pandas as pd
import pytest

import fairband as fb

LOANS = pd.DataFrame(
    {
        "id": [f"L{number}" for number in range(300)],
        "town": ["north", "south"] * 150,
        "day": range(1, 301),
        "status": ["paid", "default"] * 150,
    }
)
APPLICANTS = pd.DataFrame(
    {"town": ["north", "south"] * 3}, pd.Index(list("uvwxyz"), name="id")
)


def explained(loans=LOANS, applicants=APPLICANTS, policy=None, choose=2):
    people = fb.Population.from_frame(loans, "town", "status", good="paid")
    decision = people.decide(
        policy or fb.CellChaining(), loans, applicants, choose, issued="day"
    )
    return " ".join(pickle.loads(pickle.dumps(decision)).explain().split())


def test_it_gives_the_loans_learnt_what_is_assumed_and_the_blocks():
    text = explained()
    assert (
        "learnt from 300 loans. No loan is open. The promise assumes that none was left"
        in text
    )
    assert "2 awards for 6 applicants, whose intervals form 2 blocks" in text
    assert (
        "3 applicants, with a chance of 0.67 each: 3 of town=north (150 past loans)"
        in text
    )
    assert "3 applicants, with no chance: 3 of town=south" in text


def test_it_names_an_early_blank_outcome():
    loans = LOANS.copy()
    loans.loc[[2, 290], "status"] = ""
    text = explained(loans.sample(frac=1, random_state=0))
    assert "learnt from 2 loans" in text and "pure lottery" in text
    assert (
        "The oldest is row 2 (id L2, day 3), and it holds up 296 settled loans" in text
    )
    assert "The oldest is id L2 (day 3)" in explained(loans.set_index("id"))


@pytest.mark.parametrize("misspelt", [["x"], ["x", "y"]])
def test_it_names_whoever_a_misspelt_group_leaves_with_a_wide_interval(misspelt):
    loans, applicants = LOANS.copy(), APPLICANTS.copy()
    loans.loc[5, "town"] = applicants.loc[misspelt, "town"] = "sooth"
    text = explained(loans, applicants)
    assert "pure lottery" in text and f"of {', '.join(misspelt)} join" in text
    assert text.endswith("who would otherwise part. town=sooth (1 past loan)")
    assert "pure lottery" not in explained(loans, applicants.drop(misspelt))


class Given(fb.Policy):
    """Each applicant's two features are the ends of their interval."""

    def intervals(self, fit):
        return fit.x[..., 0], fit.x[..., 1]


@pytest.mark.parametrize("seed", range(30))
def test_without_those_that_it_names_the_block_does_part(seed):
    rng = np.random.default_rng(seed)
    lower = rng.integers(0, 8, 5)
    ends = np.column_stack([lower, lower + rng.integers(2, 7, 5)])
    decision = Given().decide(fb.Evidence(5, 2), ends, t=1)
    text = " ".join(decision.explain().split())
    block = ends[decision.probabilities > 0]
    if block[:, 0].max() <= block[:, 1].min():
        assert len(block) == 1 or "every two of their intervals overlap" in text
        return
    named = [f"applicant {i}" in text.rpartition("The interval")[2] for i in range(5)]
    rest = ends[(decision.probabilities > 0) & ~np.array(named)]
    assert any(named) and not fb.chain(*rest.T).all()


def test_it_blames_no_interval_for_a_lender_that_does_not_chain():
    evidence = fb.Evidence(3, 1)
    evidence.add([0, 1, 2], [[1]] * 3, [1.0, 0.5, 0.0], t=[1, 2, 3])
    for policy in fb.TopInterval(0.05, 99, 1, False), fb.SeasonalChaining(0.05, 99, 1):
        assert "interval" not in policy.decide(evidence, [[1]] * 3, t=4).explain()


def test_it_counts_only_the_loans_fitted_and_mentions_exploration():
    evidence = fb.Evidence(2, 1)
    evidence.add(0, [[1]] * 4, [1, np.nan, 1, 1], explored=[True, False, False, True])
    policy = fb.IntervalChaining(0.05, 99, 1, fit="exploration")
    text = " ".join(policy.decide(evidence, [[1], [1]], t=8).explain().split())
    assert (
        "learnt from 2 loans" in text
        and "With chance 0.50 the round is a lottery" in text
    )
    assert "Still open: 1 loan. None of them holds up another" in text


def test_a_plot_shows_the_tables_names_and_leaves_out_empty_rows():
    people = fb.Population.from_frame(LOANS, "town", "status", good="paid")
    gapped = pd.DataFrame({"town": ["north", "", "south"]})
    for applicants, names in (gapped, ["row 0", "row 2"]), (APPLICANTS, list("uvwxyz")):
        ax = people.decide(fb.CellChaining(), LOANS, applicants).plot()
        assert [label.get_text() for label in ax.get_yticklabels()] == names
        ax.figure.clear()


def test_a_round_that_must_explore_is_described_only_as_a_lottery():
    evidence = fb.Evidence(2, 1)
    evidence.add([0, 1] * 50, [[1]] * 100, [9, 0] * 50)
    decision = fb.IntervalChaining(0.05, 9, sigma=1).decide(evidence, [[1], [1]], t=1)
    assert decision.lower[0] > decision.upper[1]
    assert decision.explain().splitlines()[-4:] == [
        "The round is certain to be a lottery, to explore.",
        "1 award for 2 applicants, in a pure lottery:",
        "- 2 applicants, with a chance of 0.50 each:",
        "    applicant 0, applicant 1",
    ]


def test_a_plot_matches_a_series_to_the_applicants_or_refuses():
    x = pd.DataFrame({"one": 1}, index=["a", "b"])
    named = fb.Lottery().decide(fb.Evidence(2, 1), x, t=1)
    quality = pd.Series({"b": 2.0, "a": 1.0})
    ax = named.plot(quality=quality, names=pd.Series({"b": "Ben", "a": "Ada"}))
    assert [name.get_text() for name in ax.get_yticklabels()] == ["Ada", "Ben"]
    (diamonds,) = (line for line in ax.lines if line.get_label() == "true quality")
    assert list(diamonds.get_xdata()) == [1, 2]

    with pytest.raises(ValueError, match="labels of the applicants"):
        named.plot(quality=quality.rename({"b": "c"}))
    unnamed = fb.Lottery().decide(fb.Evidence(2, 1), [[1], [1]], t=1)
    with pytest.raises(ValueError, match="to_numpy"):
        unnamed.plot(quality=quality)


@pytest.mark.parametrize(
    ("columns", "kind", "alike"),
    [
        ({}, "everyone", "day > 0"),
        ({"group": "town"}, "town=south", "town == 'south'"),
        ({"cells": ["late"]}, "late=no", "late == 'no'"),
        (
            {"group": "town", "cells": ["late"]},
            "town=south & late=no",
            "town == 'south' and late == 'no'",
        ),
        (
            {"cells": ["late"], "numeric": ["day"], "truth": "linear"},
            "late=no",
            "late == 'no'",
        ),
    ],
)
def test_it_counts_the_past_loans_of_an_applicants_kind(columns, kind, alike):
    loans = LOANS.assign(late=np.where(LOANS["day"] % 7 == 0, "yes", "no"))
    people = fb.Population.from_frame(loans, outcome="status", good="paid", **columns)
    decision = people.decide(fb.GapChaining(0.05, 0.5), loans, loans.iloc[[1, 3]])
    text = " ".join(decision.explain().split())
    assert f"2 of {kind} ({len(loans.query(alike))} past loans)" in text
