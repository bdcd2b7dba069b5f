"""Filters as objects. Values in them are parameters, and are never parsed as formula text."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from enum import Enum
from typing import Any, TypeAlias, overload

import _tickgraph as core
from tickgraph._common import listed, refuse, refuse_names
from tickgraph._values import typed_value
from tickgraph.concurrency_control import ConcurrencyControl

Filters: TypeAlias = "str | Filter | Sequence[str | Filter]"
_numbers = itertools.count(1)


class ColumnName(str):
    """Marks an operand of a comparison as a column, where a plain string is a value."""


class PatternMode(Enum):
    MATCHES = "matches"
    FIND = "find"


class Filter(ConcurrencyControl):
    """A condition for `Table.where`."""

    @overload
    @classmethod
    def from_(cls, conditions: str) -> Filter: ...
    @overload
    @classmethod
    def from_(cls, conditions: list[str] | tuple[str, ...]) -> list[Filter]: ...
    @classmethod
    def from_(cls, conditions: Sequence[str]) -> Filter | list[Filter]:
        """A filter of one condition, or a list of them for a list."""
        return cls(conditions) if isinstance(conditions, str) else list(map(cls, conditions))

    def not_(self) -> Filter:
        """Passes the rows that this one drops."""
        return not_(self)


class _Match(Filter):
    """`col in values`, which is fast for any number of them, but cannot be part of a filter."""

    def __init__(self, col: str, values: list[Any], vector: core.Value, operator: str) -> None:
        name = f"value_{next(_numbers)}"
        super().__init__(f"{col} {operator} {name}", {name: vector})
        self._col, self._values, self._vector, self._operator = col, values, vector, operator

    def _as_part(self) -> Filter:
        passes = _any_of(self._col, self._values)
        return passes if self._operator == "in" else not_(passes)


def _any_of(col: str, values: list[Any]) -> Filter:
    return or_([eq(ColumnName(col), value) for value in values])


def _parts(filters: Filters) -> list[Filter]:
    given: list[str | Filter] = listed(filters)
    parts = [Filter(part) if isinstance(part, str) else part for part in given]
    if any(part._order for part in parts):
        refuse("serial filters or barriers inside and_, or_ and not_", "mark the whole filter")
    return [part._as_part() if isinstance(part, _Match) else part for part in parts]


def _joined(filters: Filters, operator: str, if_none: str) -> Filter:
    parts = _parts(filters)
    text = operator.join(f"(({part._text}) == true)" for part in parts)
    return Filter(text or if_none, {k: v for part in parts for k, v in part._params.items()})


def _filled(template: str, *operands: Any) -> Filter:
    params: dict[str, core.Value] = {}

    def text_of(operand: Any) -> str:
        if operand is None or isinstance(operand, ColumnName):
            return operand or "null"
        name = f"value_{next(_numbers)}"
        params[name] = typed_value(operand) or refuse(f"filters on {operand!r}")
        return name

    return Filter(template.format(*map(text_of, operands)), params)


def and_(filters: Filters) -> Filter:
    """Passes the rows that pass all."""
    return _joined(filters, " && ", "true")


def or_(filters: Filters) -> Filter:
    """Passes the rows that pass any."""
    return _joined(filters, " || ", "false")


def not_(filter_: str | Filter) -> Filter:
    """Passes the rows that `filter_` drops."""
    if isinstance(filter_, _Match) and filter_._operator == "in" and not filter_._order:
        return _Match(filter_._col, filter_._values, filter_._vector, "not in")
    whole = and_(filter_)
    return Filter(f"!{whole._text}", whole._params)


def is_null(col: str) -> Filter:
    """Passes the rows in which the column is null."""
    return Filter(f"isNull({col})")


def is_not_null(col: str) -> Filter:
    """Passes the rows in which the column has a value."""
    return Filter(f"!isNull({col})")


def pattern(mode: PatternMode, col: str, regex: str, invert_pattern: bool = False) -> Filter:
    """Passes the strings that match an RE2 pattern, wholly or in part. Null never passes."""
    whole = regex if mode == PatternMode.MATCHES else f"(?s:.*)(?:{regex})(?s:.*)"
    wanted = "false" if invert_pattern else "true"
    return _filled("{}.matches({}) == " + wanted, ColumnName(col), whole)


def in_(col: str, values: Sequence[Any]) -> Filter:
    """Passes the rows in which the column has one of the values."""
    items: list[Any] = listed(values)
    vector = typed_value(items) if items else None
    return _Match(col, items, vector, "in") if vector else _any_of(col, items)


def eq(left: Any, right: Any) -> Filter:
    """`left == right`, each a `ColumnName` or a value."""
    return _filled("{} == {}", left, right)


def ne(left: Any, right: Any) -> Filter:
    """`left != right`, each a `ColumnName` or a value."""
    return _filled("{} != {}", left, right)


def lt(left: Any, right: Any) -> Filter:
    """`left < right`, each a `ColumnName` or a value."""
    return _filled("{} < {}", left, right)


def le(left: Any, right: Any) -> Filter:
    """`left <= right`, each a `ColumnName` or a value."""
    return _filled("{} <= {}", left, right)


def gt(left: Any, right: Any) -> Filter:
    """`left > right`, each a `ColumnName` or a value."""
    return _filled("{} > {}", left, right)


def ge(left: Any, right: Any) -> Filter:
    """`left >= right`, each a `ColumnName` or a value."""
    return _filled("{} >= {}", left, right)


refuse_names(globals(), "incremental_release")
