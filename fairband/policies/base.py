"""What every policy is: a memory, and a proposal for each round."""

from copy import copy
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .. import _checks as check
from .. import _labels, chaining
from .._types import Floats, Ints
from ..evidence import Evidence, Fit, Memory, Regressions, Round
from ..intervals import Bounds
from .decision import Decision
from .explanation import Account
from .guarantee import Guarantee, check_covered, sigma_warning
from .proposal import Proposal, ask_for_proposal

# If this many exploration rounds were to be expected, the chance that none came is at
# most exp(-15), or 3 in ten million. It is far likelier that they were not marked.
MOST_EXPLORATIONS_MISSED = 15

SomePolicy = TypeVar("SomePolicy", bound="Policy")


class Policy:
    """The base of every policy. It has no state: what it learns is in its memory.

    A new policy overrides some of these:

    - `intervals`, for another width;
    - `select`, for another way from intervals to chances;
    - `exploration`, for a chance that round t is a lottery over the whole pool;
    - `propose`, to set the chances with no intervals at all;
    - `make_memory`, if it needs something other than a regression for each group;
    - `guarantee`, if it promises anything.

    Only the default `propose` calls `intervals`, `select` and `exploration`, so a
    policy that overrides it bypasses all three.

    A wrapper forwards `guarantee`, `for_run`, `make_memory` and `propose`.

    Attributes:
        fit (str): The loans that the default memory learns: "all", the default, or
            "exploration" for those of exploration rounds. It is a setting, and not the
            `Fit` that `intervals` receives.
        compares_gaps (bool): Whether the policy ranks applicants two at a time, by the
            gap between them, and not by chaining intervals. It is False by default, and
            changes only the reasons that `Decision.explain` gives.

    Examples:
        >>> class OneStandardError(fb.Policy):
        ...     def intervals(self, fit):
        ...         return fit.estimate - fit.scale, fit.estimate + fit.scale
        >>> evidence = fb.Evidence(k=2, d=1)
        >>> OneStandardError().decide(evidence, [[1], [2]], t=1).probabilities
        array([0.5, 0.5])
    """

    fit = "all"
    compares_gaps: ClassVar[bool] = False

    @property
    def label(self) -> str:
        """str: The policy's name in tables and plots.

        Examples:
            >>> fb.CellChaining(tolerance=0.1).label
            'CellChaining, ε = 0.1'
        """
        name = type(self).__name__
        tolerance = self.guarantee().tolerance
        return f"{name}, ε = {tolerance:g}" if tolerance else name

    def guarantee(self) -> Guarantee:
        """Say what the policy's promise of fairness rests on.

        Returns:
            Guarantee: Its limits and assumptions. The default promises nothing.

        Examples:
            >>> fb.IntervalChaining(delta=0.05, horizon=100, sigma=1).guarantee()
            Guarantee(horizon=100, max_pool='k', sigma=1.0, tolerance=0.0)
        """
        return Guarantee()

    def for_run(self, instance: Any, choose: int) -> Self:
        """Fill in any omitted settings from the run that `simulate` is about to play.

        Args:
            instance (Instance): The run's instance.
            choose (int): The number of loans in each round.

        Returns:
            Policy: The policy to play. The default is this one, which is never changed.

        Examples:
            >>> instance = fb.UniformInstance(k=2, d=2, sigma=0.5)
            >>> fb.GapChaining(delta=0.05).for_run(instance, choose=1).sigma
            0.5
        """
        return self

    def make_memory(self, k: int, d: int, trials: int) -> Memory:
        """Make a memory that has learnt nothing yet.

        Args:
            k (int): The number of groups.
            d (int): The number of features.
            trials (int): The number of trials played side by side; 1 in `decide`.

        Returns:
            Memory: By default a regression for each group, whose view is a `Fit`.

        Examples:
            >>> memory = fb.Greedy().make_memory(k=2, d=1, trials=3)
            >>> x = np.ones((2, 3, 1))
            >>> groups = np.zeros((2, 3), dtype=int)
            >>> memory.view(fb.Round(1, x, groups, choose=1)).estimate.shape
            (2, 3)
        """
        check.one_of("fit", self.fit, "all", "exploration")
        return Regressions(k, d, trials, explored_only=self.fit == "exploration")

    def propose(self, view: Any, round: Round) -> Proposal | Floats:
        """Work out a round's chances, by default from `intervals` and `select`.

        The audit takes them as exact, so a policy that samples must work its chances
        out, by a formula or by quadrature. One draw reads as a certainty. Shares of
        many draws from ``round.rng`` give equal applicants unequal chances, and are
        rightly found unfair.

        Args:
            view (object): The memory's view of the pool, by default a `Fit`.
            round (Round): The round's number, applicants and number of loans.

        Returns:
            Proposal or ndarray: A proposal, or just its probabilities, of shape
            (applicants, trials).

        Examples:
            >>> class EvenChances(fb.Policy):
            ...     def propose(self, view, round):
            ...         chance = round.choose / len(round.groups)
            ...         return np.full(round.groups.shape, chance)
            >>> evidence = fb.Evidence(k=2, d=1)
            >>> EvenChances().decide(evidence, [[1], [2]], t=1).probabilities
            array([0.5, 0.5])
        """
        lower, upper = self.intervals(view)
        check.shaped(self, "intervals", round.groups.shape, lower, upper)
        # A subclass's `select` may write on its arguments, so it gets copies.
        chances = self.select(lower.copy(), upper.copy(), round.choose)
        return Proposal(chances, lower, upper, exploration=self.exploration(round.t))

    def intervals(self, fit: Fit) -> Bounds:
        """Put an interval round each applicant's quality.

        Args:
            fit (Fit): What the loans say about each applicant.

        Returns:
            tuple of ndarray: The lower and the upper ends, each of shape
            (applicants, trials).

        Raises:
            NotImplementedError: If a subclass defines neither this nor `propose`.

        Examples:
            >>> class WithinOne(fb.Policy):
            ...     def intervals(self, fit):
            ...         return fit.estimate - 1, fit.estimate + 1
            >>> WithinOne().decide(fb.Evidence(k=2, d=1), [[1], [2]], t=1).upper
            array([1., 1.])
        """
        raise NotImplementedError(f"{self.label} must define intervals or propose")

    def select(self, lower: Floats, upper: Floats, choose: int) -> Floats:
        """Turn intervals into chances: by default, chain them within the tolerance.

        Args:
            lower (ndarray): The lower ends, of shape (applicants, trials).
            upper (ndarray): The upper ends, of shape (applicants, trials).
            choose (int): The number of loans in each trial.

        Returns:
            ndarray: Chances of shape (applicants, trials), which sum to `choose` in
            each trial.

        Examples:
            >>> lower = np.array([[4.0], [3.0], [0.0]])
            >>> fb.Policy().select(lower, lower + 2, choose=1).ravel()
            array([0.5, 0.5, 0. ])
        """
        tolerance = self.guarantee().tolerance
        if tolerance:
            lower, upper = chaining.narrowed(lower, upper, tolerance)
        return chaining.by_chain(lower, upper, choose)

    def exploration(self, t: int) -> float:
        """Give the chance that a round is a lottery over the whole pool.

        Args:
            t (int): The round, counted from 1.

        Returns:
            float: The chance η. The default is 0.

        Examples:
            >>> fb.IntervalChaining(delta=0.05, horizon=100).exploration(t=8)
            0.5
        """
        return 0.0

    def decide(
        self,
        evidence: Evidence,
        x: ArrayLike,
        t: int,
        groups: ArrayLike | None = None,
        choose: int = 1,
        rng: np.random.Generator | int | None = None,
    ) -> Decision:
        """Work out one round's intervals and chances. `Decision.sample` then draws.

        It records no loan, but a call that succeeds changes `evidence` in three ways:

        - The evidence notes the latest round before `t` whose loans were used. From
          then on `add` refuses a loan of that round or an earlier one.
        - If the features have no names yet, they take those of the columns of `x`.
        - The evidence keeps the policy's memory, so that the next decision need learn
          only the new loans. This changes no result.

        Args:
            evidence (Evidence): The loans of earlier rounds.
            x (array_like): The applicants' features, of shape (applicants, d). A
                DataFrame's index names the applicants.
            t (int): The round, counted from 1.
            groups (array_like or None): Each applicant's group, by number or by name,
                of shape (applicants,). By default row i of `x` belongs to group i.
            choose (int): The number of loans to make.
            rng (Generator, int or None): A generator or a seed, for a policy of your
                own that samples. No built-in policy does.

        Returns:
            Decision: Each applicant's interval and exact chance of a loan.

        Raises:
            ValueError: If the policy's `Guarantee` does not cover the round, if the
                residuals rule out its σ, if a loan is dated later than `t`, or if the
                policy learns from exploration rounds and no loan is marked as one.

        Examples:
            Lend to two of five applicants. Group 0 has repaid 90 of its 100 loans, and
            group 1 only 40. So the three applicants from group 0 share the two loans:

            >>> evidence = fb.Evidence(k=2, d=1)
            >>> past = np.ones((100, 1))
            >>> rows = evidence.add(0, past, reward=[1] * 90 + [0] * 10, t=1)
            >>> rows = evidence.add(1, past, reward=[1] * 40 + [0] * 60, t=1)
            >>> x = np.ones((5, 1))
            >>> groups = np.array([0, 1, 0, 0, 1])
            >>> policy = fb.CellChaining(delta=0.05)
            >>> decision = policy.decide(evidence, x, t=2, groups=groups, choose=2)
            >>> decision.probabilities.round(2)
            array([0.67, 0.  , 0.67, 0.67, 0.  ])

            Draw the two borrowers, and record their loans as open:

            >>> winners = decision.sample()
            >>> evidence.add(groups[winners], x[winners], reward=np.nan, t=2)
            array([200, 201])
        """
        # Read the request, and hold it against the guarantee.
        check.kind("evidence", evidence, Evidence)
        t = check.whole("t", t)
        choose = check.whole("choose", choose)
        pool = _read_pool(evidence, x, groups)
        guarantee = self.guarantee()
        check_covered(guarantee, "t", t, len(pool.groups), choose, evidence.k)

        # Learn from the loans.
        taught = evidence.teach(self.make_memory(evidence.k, evidence.d, 1))
        evidence.check_round(t, taught)
        held = evidence.held(taught)
        _check_sigma(guarantee, taught.memory)

        # Propose, for a single trial.
        round = Round(
            t=t,
            x=pool.x[:, None],  # (applicants, 1, d)
            groups=pool.groups[:, None],  # (applicants, 1)
            choose=choose,
            _rng=None if rng is None else check.generator("rng", rng),
            one_each=groups is None,
            oldest_open=held.oldest_round,
        )
        proposal = ask_for_proposal(self, taught.memory.view(round), round)
        check.proposal(
            self, proposal.probabilities, proposal.lower, proposal.upper, choose
        )
        _check_explorations_are_marked(
            self, taught.ignored, round, proposal.exploration
        )

        # Note what was used. Round t itself stays open, since it may have more loans.
        evidence.mark_used(pool.feature_names, min(taught.latest, t - 1))

        # Report.
        chances = proposal.probabilities[:, 0]  # (applicants,)
        account = Account(
            learnt=taught.learnt,
            oldest_open=_describe_row(held.oldest_row),
            tolerance=guarantee.tolerance,
            compares_gaps=self.compares_gaps,
        )
        return Decision(
            lower=proposal.lower[:, 0],
            upper=proposal.upper[:, 0],
            groups=pool.groups,
            choose=choose,
            exploration=proposal.exploration,
            open=held.open,
            waiting=held.waiting,
            _selection=chances[pool.draw_order],
            _order=pool.draw_order,
            _names=evidence.names,
            _has_intervals=proposal.has_intervals,
            _index=pool.names,
            _account=account,
        )


def with_defaults(policy: SomePolicy, **defaults: object) -> SomePolicy:
    """Copy a frozen policy, with these values for any of its settings that are None."""
    completed = copy(policy)
    for name, default in defaults.items():
        if getattr(policy, name) is None:
            vars(completed)[name] = default
    return completed


class _Pool(NamedTuple):
    """The applicants of one decision, as checked arrays."""

    x: Floats  # (applicants, d)
    groups: Ints  # (applicants,)
    feature_names: list[Any] | None
    names: pd.Index | None  # the applicants'
    draw_order: Ints  # their places, in the order in which the draw takes them


def _read_pool(evidence: Evidence, x: ArrayLike, groups: ArrayLike | None) -> _Pool:
    """Check the applicants given to `decide`, and match their labels to the loans'."""
    index = x.index if isinstance(x, pd.DataFrame) else None
    x, groups = _labels.same_rows({"x": x, "groups": groups})
    if groups is None:
        group_numbers = np.arange(evidence.k)
    else:
        group_numbers = check.group_list("groups", groups, evidence.read_groups)

    features, feature_names = evidence.read_features(x)
    shape = (len(group_numbers), evidence.d)
    if features.shape != shape:
        if groups is None:
            raise ValueError(
                f"x must have shape {shape}, a row a group (or pass groups=); "
                f"got {features.shape}"
            )
        raise ValueError(
            f"x must have shape {shape}, a row a listed group; got {features.shape}"
        )

    if index is None:
        draw_order = np.arange(len(features))
    else:
        draw_order = _labels.order_by_name(index)
    return _Pool(
        x=features,
        groups=group_numbers,
        feature_names=feature_names,
        names=index,
        draw_order=draw_order,
    )


def _check_sigma(guarantee: Guarantee, memory: Memory) -> None:
    """Refuse a σ that the residuals rule out. `simulate` only warns of it."""
    warning = sigma_warning(guarantee, memory)
    if warning:
        raise ValueError(warning)


def _check_explorations_are_marked(
    policy: Policy, ignored: int, round: Round, eta: float
) -> None:
    """Refuse an exploration fit that has gone far too long with nothing to learn.

    `ignored` counts the loans since the last one that was marked as explored.
    """
    rounds_ignored = min(ignored / round.choose, round.t - 1)
    if rounds_ignored * eta > MOST_EXPLORATIONS_MISSED:
        raise ValueError(
            f"{policy.label} learns from exploration rounds alone, and none of the "
            f"last {ignored} loans is marked as one. Use "
            "`i, explored = decision.draw(rng)` in place of `sample`, and pass "
            "explored=explored to `add`"
        )


def _describe_row(row: int | None) -> str | None:
    return None if row is None else f"row {row} of the evidence"
