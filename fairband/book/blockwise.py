"""A fast and exact simulator for `DiagonalInstance` alone, which reaches d = 1,000.

Two things make it fast. Group 0's G is a diagonal matrix plus a multiple of vvᵀ, so a
few running sums give every interval. And it plays a block of rounds at once: it guesses
who gets each loan, works out the decisions that would follow, and repeats with those
until nothing changes. A round depends only on earlier ones, so each pass settles at
least one more, and the only guess that reproduces itself is the true run.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._types import Floats, Ints, Mask
from ..policies.linear import IntervalChaining
from .diagonal import DiagonalInstance

BLOCK = 5000  # the rounds that are played at once


class Draws(NamedTuple):
    """All that chance decides in a run, with one entry for each round."""

    d: int
    kind: Ints  #: Group 0's applicant: j < d is specialist j, and d is the all-rounder.
    rival: Floats  #: The quality of group 1's applicant.
    noise: Floats  #: The noise of whichever loan is made.
    dice: Floats  #: The round explores if this is below the rate of exploration.
    heads: Mask  #: Whether group 0 would win a lottery.


class Rounds(NamedTuple):
    """What the lender did. The last axis is the round, and a first one is the group."""

    centre: Floats  #: The estimates.
    width: Floats  #: The half-widths.
    chance: Floats  #: Group 0's chance of the loan.
    won: Mask  #: Whether group 0 got the loan.
    lottery: Mask  #: Whether the intervals overlapped.
    unfair: Mask  #: Whether the worse applicant had the higher chance.


@dataclass
class _Past:
    """The loans fitted before a block."""

    counts: Floats  # group 0's loans to each kind
    sums: Floats  # and their total reward
    g: float = 0.0  # group 1's G and Xᵀy, which are numbers
    h: float = 0.0


def draw(instance: DiagonalInstance, rounds: int, seed: int) -> Draws:
    """Draw the applicants, the noise and the coins of one run."""
    rng = np.random.default_rng([seed, instance.d])
    kind, rival = instance.kinds(rng, (rounds,))
    noise = rng.standard_normal(rounds)
    dice = rng.random(rounds)
    heads = rng.random(rounds) < 0.5
    return Draws(
        d=instance.d, kind=kind, rival=rival, noise=noise, dice=dice, heads=heads
    )


def play(
    policy: IntervalChaining, draws: Draws, uniform: bool = False, size: int = BLOCK
) -> Rounds:
    """Play a run, `size` rounds at a time. With `uniform`, a coin makes every loan."""
    blocks = _blocks(policy, draws, uniform, size)
    return Rounds(*(np.hstack(field) for field in zip(*blocks, strict=True)))


def ever_unfair(
    policy: IntervalChaining, draws: Draws, uniform: bool = False, size: int = BLOCK
) -> bool:
    """Whether the run of `play` has an unfair round. This stops at the first."""
    return any(block.unfair.any() for block in _blocks(policy, draws, uniform, size))


def _blocks(
    policy: IntervalChaining, draws: Draws, uniform: bool, size: int
) -> Iterator[Rounds]:
    if (
        type(policy) is not IntervalChaining
        or policy.sigma not in (None, 1)
        or policy.tolerance
    ):
        raise ValueError(
            "this simulator plays only IntervalChaining, with sigma=1 and no "
            f"tolerance; use fb.simulate for {policy!r}"
        )
    d = draws.d
    past = _Past(counts=np.zeros(d + 1), sums=np.zeros(d + 1))
    for start in range(0, len(draws.kind), size):
        block = _part(draws, slice(start, start + size))
        kind = block.kind
        rival = block.rival
        noise = block.noise
        within_kind = _running_by_kind(kind.astype(np.min_scalar_type(d)))
        t = start + 1.0 + np.arange(len(kind))
        eta = policy.exploration(t)  # type: ignore[arg-type]
        explored = block.dice < eta
        fitted = explored | (policy.fit == "all")

        won = block.heads  # the first guess: every round is a lottery
        while True:
            ours = won & fitted
            theirs = ~won & fitted
            centre, width = _intervals(policy, past, block, within_kind, ours, theirs)
            lead = centre[0] - centre[1]
            chained = np.abs(lead) <= width[0] + width[1]
            won = np.where(chained | explored | uniform, block.heads, lead > 0)
            if np.array_equal(won & fitted, ours):
                break

        past.counts += np.bincount(kind, ours, d + 1)
        past.sums += np.bincount(kind, ours * noise, d + 1)
        past.g += float(theirs @ rival**2)
        past.h += float(theirs @ (rival * (rival + noise)))
        chance = eta / 2 + (1 - eta) * np.where(chained, 0.5, lead > 0)
        worse_leads = lead * rival > 0  # group 0's quality is 0
        unfair = worse_leads & ~chained & (eta < 1)
        yield Rounds(
            centre=centre,
            width=width,
            chance=chance,
            won=won,
            lottery=chained,
            unfair=unfair,
        )


def _part(draws: Draws, rounds: slice) -> Draws:
    return Draws(
        d=draws.d,
        kind=draws.kind[rounds],
        rival=draws.rival[rounds],
        noise=draws.noise[rounds],
        dice=draws.dice[rounds],
        heads=draws.heads[rounds],
    )


def _running(start: float, steps: ArrayLike) -> Floats:
    """Return the total before each step, and after the last."""
    return np.concatenate([[start], steps]).cumsum()


def _running_by_kind(kind: Ints) -> Callable[[Floats | Mask], Floats]:
    """Return a function that totals each round's earlier steps of the same kind."""
    order = np.argsort(kind, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(kind))
    sizes = np.bincount(kind)
    first = (sizes.cumsum() - sizes)[kind]

    def within_kind(steps: Floats | Mask) -> Floats:
        totals = _running(0.0, steps[order])
        return totals[place] - totals[first]

    return within_kind


@np.errstate(divide="ignore", invalid="ignore")
def _intervals(
    policy: IntervalChaining,
    past: _Past,
    block: Draws,
    within_kind: Callable[[Floats | Mask], Floats],
    ours: Mask,
    theirs: Mask,
) -> tuple[Floats, Floats]:
    """A block's estimates and half-widths, given the rounds that each group fits."""
    d = block.d
    kind = block.kind
    rival = block.rival
    noise = block.noise
    rounder = kind == d

    # Before each round: n loans and total reward r for the kind applying, m and q for
    # all-rounders, and group 1's g and h.
    n = past.counts[kind] + within_kind(ours)
    r = past.sums[kind] + within_kind(ours * noise)
    m = _running(past.counts[d], ours & rounder)[:-1]
    q = _running(past.sums[d], (ours & rounder) * noise)[:-1]
    g = _running(past.g, theirs * rival**2)[:-1]
    h = _running(past.h, theirs * rival * (rival + noise))[:-1]

    new = ours & ~rounder
    seen = new.cumsum() - new  # the block's loans to specialists before each round
    # For each of those loans, its specialist's n and r before it, and after.
    n_before = n[new]
    r_before = r[new]
    n_after = n_before + 1
    r_after = r_before + noise[new]

    def summed(f: Callable[[Floats, Floats], Floats]) -> Floats:
        """Sum f(n, r) over the specialists, as they stand in each round."""
        start = f(past.counts[:d], past.sums[:d]).sum()
        changes = f(n_after, r_after) - f(n_before, r_before)
        return _running(start, changes)[seen]

    # The specialists alone give v the estimate e and the variance a. Loans to
    # all-rounders then correct every estimate (Sherman-Morrison).
    warm = past.counts[:d].all()
    unseen = np.zeros(1) if warm else summed(lambda n, r: np.where(n == 0, 1.0, 0.0))
    a = summed(lambda n, r: (n > 0) / np.maximum(n, 1)) / d
    e = summed(lambda n, r: r / np.maximum(n, 1)) / d**0.5
    shared = np.where(rounder, a, 1 / (n * d**0.5))
    gain = (unseen == 0) / (1 + m * a)
    centre = np.where(rounder, e, r / n) + shared * gain * (q - m * e)
    variance = np.where(rounder, a, 1 / n) - shared**2 * gain * m
    if not warm:  # the cold start
        cold = rounder & (unseen > 0)
        blank = ~rounder & (n == 0)
        centre[cold] = q[cold] / m[cold]
        variance[cold] = 1 / m[cold]
        variance[blank] = np.inf
        last = blank & (unseen == 1)  # v and the other features reveal it
        centre[last] = d**0.5 * (q / m - e)[last]
        variance[last] = d * (1 / m + a)[last]
    centre = np.array([centre, rival * h / g])
    scale = np.sqrt([variance, rival**2 / g])
    centre[scale == np.inf] = 0
    return centre, policy.quantile(DiagonalInstance.k) * scale
