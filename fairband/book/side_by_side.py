"""Play `UniformInstance` at several values of c in one simulation.

A simulation's cost is mostly per round, so four values of c take little longer than
one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._types import Floats, Ints
from ..audit import regret
from ..sim.instances import Applicants, Draw, Instance, UniformInstance
from ..sim.results import Run, Trace
from .estimates import Estimate
from .figure4 import WINDOW, Difference


@dataclass(frozen=True)
class EveryC(Instance):
    """`UniformInstance(k, d, c)`, where a batch's trials take each of `cs` in turn."""

    k: int
    d: int
    cs: Sequence[float]
    sigma = 1.0
    gaussian = True

    def __post_init__(self) -> None:
        for c in self.cs:
            UniformInstance(self.k, self.d, c)  # which checks the settings

    def start(self, rng: np.random.Generator, trials: int) -> Draw:
        c = np.resize(self.cs, trials)
        draw_unit = UniformInstance(self.k, self.d, c=1).start(rng, trials)

        def draw(groups: Ints) -> Applicants:
            unit = draw_unit(groups)
            noise = unit.reward - unit.quality
            quality = c * unit.quality
            return Applicants(unit.x, quality, quality + noise)

        return draw


class Regrets(NamedTuple):
    """What is kept of a trace. Each array has a row for each run."""

    turn: Ints  #: The run's place in its batch, which decides its c.
    lender: Floats  #: The lender's regret in each round traced.
    lottery: Floats  #: A lottery's regret in the same rounds.
    width: Floats  #: The mean length of the intervals in the last of them.


def regrets(trace: Trace) -> Regrets:
    """Reduce a batch's trace, as `simulate`'s ``summarise``."""
    return Regrets(
        turn=np.arange(len(trace.quality)),
        lender=regret(trace.quality, trace.probabilities),
        lottery=trace.quality.max(axis=2) - trace.quality.mean(axis=2),
        width=(trace.upper[:, -1] - trace.lower[:, -1]).mean(axis=1),
    )


def differences(fair: Run, unfair: Run, cs: Sequence[float]) -> dict[float, Difference]:
    """Compare two runs of `EveryC` that share a seed, at each c.

    Both need ``per_trial=True``, ``summarise=regrets`` and a trace of their last
    rounds.
    """
    ours = _gather(fair)
    theirs = _gather(unfair)
    if not np.array_equal(ours.lottery, theirs.lottery):
        raise ValueError(
            "both runs need a trace of the same rounds, with the same seed"
        )
    traced = ours.lender.shape[1]
    totals = np.array([run.per_trial["total_regret"] for run in (fair, unfair)])
    found = {}
    for number, c in enumerate(cs):
        own = ours.turn % len(cs) == number
        if own.sum() < 2:
            raise ValueError(f"a standard error needs two or more runs at c = {c}")
        late_regret = ours.lender[own, -WINDOW:].mean(axis=1)
        late_lottery = ours.lottery[own, -WINDOW:].mean(axis=1)
        found[c] = Difference(
            rounds=np.arange(fair.rounds - traced, fair.rounds) + 1,
            by_round=ours.lender[own] - theirs.lender[own],
            totals=totals[:, own],
            width=ours.width[own],
            of_lottery=Estimate.ratio(late_regret, late_lottery),
        )
    return found


def _gather(run: Run) -> Regrets:
    return Regrets(
        *(np.concatenate(field) for field in zip(*run.summaries, strict=True))
    )
