"""Statistics of two series, and lines fitted to them. A pair that lacks either value is left out."""

from __future__ import annotations

import math

from interp.builtins.numeric.ranks import ranks
from interp.builtins.numeric.statistics import (
    deviations,
    dot,
    floats,
    is_present,
    mean,
    not_numeric,
    plain_values,
)
from interp.framework.directives import ieee_divide
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.errors import DataflowError
from interp.values.vectors import Vector, vector_of


def _paired(world: World, left: Vector, right: Vector, purpose: str) -> tuple[list[float], list[float]] | DataflowError:
    xs, ys = plain_values(left), plain_values(right)
    if len(xs) != len(ys):
        return world.illegal_argument(
            f"Both series must have the same length, but they have {len(xs)} and {len(ys)} values."
        )
    if problem := not_numeric(world, xs, purpose) or not_numeric(world, ys, purpose):
        return problem
    pairs = [(x, y) for x, y in zip(xs, ys, strict=True) if is_present(x) and is_present(y)]
    return floats([x for x, _ in pairs]), floats([y for _, y in pairs])


def _pearson(xs: list[float], ys: list[float]) -> float:
    xs, ys = deviations(xs), deviations(ys)
    return ieee_divide(dot(xs, ys), math.sqrt(dot(xs, xs) * dot(ys, ys)))


@builtin
def relate(world: World, left: Vector, right: Vector, name: str) -> object:
    """The statistic with this constructor's name."""
    paired = _paired(world, left, right, name)
    if isinstance(paired, DataflowError):
        return paired
    xs, ys = paired
    if name == "Covariance":
        return ieee_divide(dot(deviations(xs), deviations(ys)), len(xs)) if len(xs) > 1 else math.nan
    if name == "Spearman":
        return _pearson(ranks(xs, "Average"), ranks(ys, "Average"))
    correlation = _pearson(xs, ys)
    return correlation * correlation if name == "R_Squared" else correlation


@builtin
def fit_line(world: World, left: Vector, right: Vector, intercept: int | float | None) -> object:
    """The slope and intercept with the least squared error."""
    paired = _paired(world, left, right, "a regression")
    if isinstance(paired, DataflowError):
        return paired
    xs, ys = paired
    if len(set(xs) if intercept is None else set(xs) | {0.0}) < 2:
        return world.error("Data.Regression.Fit_Error.Error", "Singular X value.")
    if intercept is not None:
        (fixed,) = floats([intercept])
        return vector_of([ieee_divide(dot(xs, [y - fixed for y in ys]), dot(xs, xs)), fixed])
    offsets = deviations(xs)
    slope = ieee_divide(dot(offsets, deviations(ys)), dot(offsets, offsets))
    return vector_of([slope, mean(ys) - slope * mean(xs)])
