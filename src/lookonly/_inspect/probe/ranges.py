"""The nulls and the range of a column or array."""

from __future__ import annotations

import math
from typing import Any

from .cells import is_missing, kinds_of, values_of
from .dataframes import Table
from .masking import OPEN
from .passive import loaded
from .records import Look, amount
from .summary import value_text

_MOST_VALUES = 100_000
_BOUND = 30


def sample_note(size: int, noun: str) -> str:
    step = _step(size)
    return "" if step == 1 else f"; nulls and ranges are of a sample, one {noun} in {step:,}"


def range_text(table: Table, look: Look) -> str:
    """Write `2 nulls · 0 to 9`. What has no order, or may be secret, gets no range."""
    twin = table.twin
    if table.library == "numpy":
        if twin.dtype.kind not in "iuf" or not twin.size:
            return ""
        counts, bounds = _of_array(twin.flat[:: _step(twin.size)])
    elif table.library == "polars":
        counts, bounds = _of_polars(twin.gather_every(_step(len(twin))))
    else:
        counts, bounds = _of_pandas(getattr(twin, "iloc", twin)[:: _step(len(twin))])
    if counts and (step := _step(size := math.prod(twin.shape))) > 1:
        counts[0] += f" in {-(-size // step):,} sampled"
    if bounds and look.secret == OPEN:
        counts.append(
            " to ".join(value_text(bound, look._replace(evaluate=False), _BOUND) for bound in bounds)
        )
    return " · ".join(counts)


def _step(size: int) -> int:
    """The step is odd, so that it does not keep in time with rows that alternate."""
    return -(-size // _MOST_VALUES) | 1


def _of_array(values: Any) -> tuple[list[str], list[Any]]:
    if type(values) is loaded("numpy.ma", "MaskedArray"):
        values = values.compressed()
    known = values[values == values]
    counts = [f"{len(values) - len(known):,} NaN"] if values.dtype.kind == "f" else []
    return counts, [known.min(), known.max()] if len(known) else []


def _of_polars(series: Any) -> tuple[list[str], list[Any]]:
    dtype, counts = series.dtype, [amount(series.null_count(), "null")]
    if dtype.is_float() and (nans := series.is_nan().sum()):
        counts.append(f"{nans:,} NaN")
    is_ordered = dtype.is_numeric() or dtype.is_temporal() or str(dtype) in ("String", "Boolean")
    return counts, [series.min(), series.max()] if is_ordered and series.null_count() < len(series) else []


def _of_pandas(series: Any) -> tuple[list[str], list[Any]]:
    if series.dtype.kind in "iufbMm":
        nulls = int(series.isna().sum())
        return [amount(nulls, "null")], [series.min(), series.max()] if nulls < len(series) else []
    # pandas would compare the objects, and so run their code.
    values = values_of(series)
    known = [value for value in values if type(value) is str or not is_missing(value)]
    kinds = kinds_of(known)
    is_ordered = kinds <= {id(int), id(float)} or kinds in ({id(str)}, {id(loaded("datetime", "date"))})
    bounds = [min(known), max(known)] if known and is_ordered else []
    return [amount(len(values) - len(known), "null")], bounds
