"""Mutual information from samples of ten values each, and its shuffled null."""

import numpy as np
from scipy.stats.contingency import crosstab

from benchmarks.timing import against, header, race, row, seconds
from helpers.information import joint_counts, mutual_information, shuffled_information
from helpers.inputs import Array

rng = np.random.default_rng(0)


def bits(counts: Array) -> float:
    p = counts / counts.sum()
    return np.sum(p[p > 0] * np.log2(p[p > 0] / np.outer(p.sum(axis=1), p.sum(axis=0))[p > 0]))


def samples(n: int) -> tuple[Array, Array]:
    x = rng.integers(10, size=n)
    return x, (x + rng.poisson(2, n)) % 10


def estimate(n: int, target: float) -> None:
    x, y = samples(n)
    peers = {
        "histogram2d": lambda: bits(np.histogram2d(x, y)[0]),
        "crosstab": lambda: bits(crosstab(x, y).count),
    }
    assert all(np.isclose(peer(), mutual_information(joint_counts(x, y))) for peer in peers.values())
    race(
        f"Mutual information, {n:,} samples",
        lambda: mutual_information(joint_counts(x, y)),
        {**peers},
        target,
    )


def shuffles(n: int, timed: int, target: float) -> None:
    """The loop's cost is the same for every shuffle, so only ``timed`` of the 1,000 are run."""
    x, y = samples(n)

    def ours() -> Array:
        return shuffled_information(joint_counts(x, y), 1000, rng=rng)

    def loop() -> list[float]:
        return [bits(crosstab(x, rng.permutation(y)).count) for _ in range(timed)]

    assert abs(np.mean(loop()) - ours().mean()) < 5 * ours().std() / np.sqrt(timed / 2)
    times = seconds({"ours": ours, "loop": loop})
    ratio = against(times["loop"] * 1000 / timed / times["ours"], target)
    row(
        f"1,000 shuffles, {n:,} samples",
        f"{1000 * times['ours']:.4g}",
        "crosstab in a loop",
        ratio,
        f"{target}x",
        "–",
    )


def main() -> None:
    header()
    for n, target in (1000, 2), (1_000_000, 10), (10_000_000, 10):
        estimate(n, target)
    shuffles(1000, 1000, 30)
    shuffles(1_000_000, 20, 300)
