"""The aggregations of `Table.agg_by`. In `cols`, "New = Old" names the result."""

from typing import Any

from tickgraph._common import Names, refuse_names, refuse_options
from tickgraph._formulas import Call
from tickgraph.filters import Filters


class Aggregation(Call):
    """One aggregation with its arguments."""

    @property
    def is_formula(self) -> bool:
        return self._name == "formula"


def count_(col: str) -> Aggregation:
    """The number of rows."""
    return Aggregation("count", col=col)


def count_where(col: str, filters: Filters) -> Aggregation:
    """The number of rows that pass all filters."""
    return Aggregation("count_where", col=col, filters=filters)


def sum_(cols: Names | None = None) -> Aggregation:
    """The sum, without nulls."""
    return Aggregation("sum", cols=cols)


def abs_sum(cols: Names | None = None) -> Aggregation:
    """The sum of absolute values."""
    return Aggregation("abs_sum", cols=cols)


def avg(cols: Names | None = None) -> Aggregation:
    """The mean."""
    return Aggregation("avg", cols=cols)


def var(cols: Names | None = None) -> Aggregation:
    """The sample variance."""
    return Aggregation("var", cols=cols)


def std(cols: Names | None = None) -> Aggregation:
    """The sample standard deviation."""
    return Aggregation("std", cols=cols)


def min_(cols: Names | None = None) -> Aggregation:
    """The least value."""
    return Aggregation("min", cols=cols)


def max_(cols: Names | None = None) -> Aggregation:
    """The greatest value."""
    return Aggregation("max", cols=cols)


def weighted_sum(wcol: str, cols: Names | None = None) -> Aggregation:
    """The sum of the values times `wcol`."""
    return Aggregation("weighted_sum", wcol=wcol, cols=cols)


def weighted_avg(wcol: str, cols: Names | None = None) -> Aggregation:
    """The mean, weighted by `wcol`."""
    return Aggregation("weighted_avg", wcol=wcol, cols=cols)


def median(cols: Names | None = None, average_evenly_divided: bool = True) -> Aggregation:
    """The middle value."""
    return Aggregation("median", cols=cols, average_evenly_divided=average_evenly_divided)


def pct(
    percentile: float, cols: Names | None = None, average_evenly_divided: bool = False
) -> Aggregation:
    """The value at a percentile from 0 to 1."""
    return Aggregation(
        "pct", percentile=percentile, cols=cols, average_evenly_divided=average_evenly_divided
    )


def count_distinct(cols: Names | None = None, count_nulls: bool = False) -> Aggregation:
    """How many different values there are."""
    return Aggregation("count_distinct", cols=cols, count_nulls=count_nulls)


def distinct(cols: Names | None = None, include_nulls: bool = False) -> Aggregation:
    """A vector of the different values."""
    return Aggregation("distinct", cols=cols, include_nulls=include_nulls)


def unique(
    cols: Names | None = None, include_nulls: bool = False, non_unique_sentinel: Any = None
) -> Aggregation:
    """The group's only value, or the sentinel if it has several."""
    return Aggregation(
        "unique", cols=cols, include_nulls=include_nulls, non_unique_sentinel=non_unique_sentinel
    )


def first(cols: Names | None = None) -> Aggregation:
    """The value in the group's first row."""
    return Aggregation("first", cols=cols)


def last(cols: Names | None = None) -> Aggregation:
    """The value in the group's last row."""
    return Aggregation("last", cols=cols)


def sorted_first(order_by: Names, cols: Names | None = None) -> Aggregation:
    """The value in the row that is least by `order_by`."""
    return Aggregation("sorted_first", order_by=order_by, cols=cols)


def sorted_last(order_by: Names, cols: Names | None = None) -> Aggregation:
    """The value in the row that is greatest by `order_by`."""
    return Aggregation("sorted_last", order_by=order_by, cols=cols)


def group(cols: Names | None = None) -> Aggregation:
    """A vector of the group's values."""
    return Aggregation("group", cols=cols)


def formula(
    formula: str,
    formula_param: str | None = None,
    cols: Names | None = None,
    reaggregating: bool = False,
) -> Aggregation:
    """A formula over the group's vectors. `formula_param` stands for each of `cols` in turn."""
    refuse_options("formula", reaggregating=reaggregating)
    return Aggregation("formula", formula=formula, formula_param=formula_param, cols=cols)


refuse_names(globals(), "partition", "use Table.partition_by")
