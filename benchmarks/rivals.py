"""Other people's learners, each set to play one trial, for `speed.py` to time.

Each function takes a trial's features `x`, of shape (rounds, k, d), and its rewards
`y`, of shape (rounds, k). It prepares what it can, and returns the job to be timed.
"""

import numpy as np
from mabwiser.mab import MAB, LearningPolicy
from numpy.typing import NDArray
from timing import Job
from vowpalwabbit import Workspace

Floats = NDArray[np.float64]


def vowpal_wabbit(x: Floats, y: Floats) -> Job:
    """Play SquareCB, with every applicant already written out as text."""

    def as_text(group: int, row: Floats) -> str:
        features = [f"g{group}x{j}:{value:.4f}" for j, value in enumerate(row)]
        return "| " + " ".join(features)

    texts = [[as_text(group, row) for group, row in enumerate(pool)] for pool in x]
    coins = np.random.default_rng(0).random(len(x))

    def job() -> None:
        learner = Workspace("--cb_explore_adf --squarecb --quiet")
        for lines, rewards, coin in zip(texts, y, coins, strict=True):
            chances = learner.predict(lines)
            arm = _draw(chances, coin)
            cost = -rewards[arm]
            labelled = f"0:{cost:.4f}:{chances[arm]:.4f} {lines[arm]}"
            learner.learn([*lines[:arm], labelled, *lines[arm + 1 :]])
        learner.finish()

    return job


def _draw(chances: list[float], coin: float) -> int:
    """Draw an arm in plain Python, so that the rival pays for no call of NumPy."""
    total = 0.0
    for arm, chance in enumerate(chances):
        total += chance
        if coin <= total:
            return arm
    return len(chances) - 1  # The chances were rounded, and sum to just under one.


def mabwiser(x: Floats, y: Floats) -> Job:
    """Play LinUCB with a model for each group, as MABWiser's arms share a context."""
    _, k, d = x.shape

    def job() -> None:
        models = [MAB([0], LearningPolicy.LinUCB(alpha=1.0)) for _ in range(k)]
        for model in models:
            model.fit([0], [0.0], np.zeros((1, d)))
        for pool, rewards in zip(x, y, strict=True):
            scores = [
                model.predict_expectations(pool[[group]])[0]
                for group, model in enumerate(models)
            ]
            arm = int(np.argmax(scores))
            models[arm].partial_fit([0], [rewards[arm]], pool[[arm]])

    return job


def numpy_linucb(x: Floats, y: Floats) -> Job:
    """Play LinUCB in a bare loop, with A = I + XᵀX and b = Xᵀy for each group."""
    _, k, d = x.shape

    def job() -> None:
        inverse = np.tile(np.eye(d), (k, 1, 1))  # A⁻¹, (k, d, d)
        moment = np.zeros((k, d))  # b
        for pool, rewards in zip(x, y, strict=True):
            u = (inverse @ pool[..., None])[..., 0]  # A⁻¹x, (k, d)
            estimate = (u * moment).sum(axis=1)  # xᵀA⁻¹b, (k,)
            variance = (u * pool).sum(axis=1)  # xᵀA⁻¹x, (k,)
            arm = (estimate + np.sqrt(variance)).argmax()
            # Sherman and Morrison: (A + xxᵀ)⁻¹ = A⁻¹ − uuᵀ / (1 + xᵀA⁻¹x).
            inverse[arm] -= np.outer(u[arm], u[arm] / (1 + variance[arm]))
            moment[arm] += rewards[arm] * pool[arm]

    return job
