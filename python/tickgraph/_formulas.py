"""Gives formulas the variables and functions of the code that called the operation."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from enum import Enum
from types import FrameType, ModuleType
from typing import Any

import _tickgraph as core
from tickgraph import constants
from tickgraph._common import DHError, listed, names, of_class, refuse
from tickgraph._runtime import runtime
from tickgraph._values import duration_cell, is_numpy, typed_value
from tickgraph.concurrency_control import ConcurrencyControl
from tickgraph.dtypes import DType

_QUOTED = r"""`(?:\\.|[^`\\])*`|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_NAME = re.compile(rf"{_QUOTED}|(?<![\w.])(?P<name>[^\W\d]\w*(?:\.[^\W\d]\w*)*)(?P<call>\s*\()?")
_PUNCTUATION = re.compile(rf"{_QUOTED}|[()\[\],]")
_ASSIGNED = re.compile(r"\s*(\w+)\s*=(?!=)")
_CAST = re.compile(r"\(\s*(?:java\.\w+\.)?(\w+)\s*\)\s*$")
_CAST_TYPES = {name: name for name in ("byte", "short", "int", "long", "float", "double", "char")}
_CAST_TYPES |= {"boolean": "bool", "Boolean": "bool", "String": "string", "Instant": "instant"}
_RESERVED = {"i", "ii", "k", "in", "not", "icase", "true", "false", "null"}
_RESERVED |= set(filter(str.isupper, vars(constants)))
_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>")
_MISSING = object()


class Call:
    """An aggregation or an operation of `update_by`."""

    def __init__(self, name: str, **arguments: Any) -> None:
        self._name = name
        self._arguments = arguments

    def __repr__(self) -> str:
        return f"{self._name}({', '.join(f'{k}={v!r}' for k, v in self._arguments.items())})"


def _variable(name: str) -> Any:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "tickgraph":
        frame = frame.f_back
    # Up to Python 3.11, a comprehension has a frame of its own, without its function's variables.
    while frame and frame.f_code.co_name in _COMPREHENSIONS and name not in frame.f_locals:
        frame = frame.f_back
    return frame.f_locals.get(name, frame.f_globals.get(name, _MISSING)) if frame else _MISSING


def _split_arguments(text: str, start: int) -> tuple[list[str], int]:
    """The arguments of the call whose parenthesis opens before `start`, and where it ends."""
    arguments, depth = [], 0
    for mark in _PUNCTUATION.finditer(text, start):
        if depth == 0 and mark[0] in (",", ")"):
            arguments.append(text[start : mark.start()])
            start = mark.end()
            if mark[0] == ")":
                return (arguments if "".join(arguments).strip() else []), start
        depth += (mark[0] in ("(", "[")) - (mark[0] in (")", "]"))
    raise DHError(f"a parenthesis is not closed in: {text}")


class Formulas:
    """Prepares the formulas of one operation, and gathers their parameters."""

    def __init__(self, table: core.Table, is_pure: bool = True) -> None:
        self.params: dict[str, core.Value] = {}
        self._fields = table.fields()
        self._columns = {name for name, _ in self._fields}
        self._is_pure = is_pure
        self._has_state = False
        # Held until the operation is made, and from then on by its table.
        self._functions: list[core.Function] = []
        # The operations that give the columns which the next formula sees.
        self._steps: list[tuple[str, dict[str, Any]]] = []

    def columns(self, formulas: Any) -> list[Any]:
        prepared = []
        for formula in listed(formulas):
            text, order = self._prepare(formula, assigns=True)
            prepared.append({"formula": text, **order} if order else text)
            self._steps.append(("update", {"formulas": text}))
        return prepared

    def filters(self, filters: Any) -> list[Any]:
        prepared = (self._prepare(one, assigns=False) for one in listed(filters))
        return [{"formula": text, **order} if order else text for text, order in prepared]

    def calls(self, calls: Call | Sequence[Call], by: Any) -> list[Any]:
        given = [of_class(one, Call, "a call of agg or updateby") for one in listed(calls)]
        return [
            {call._name: {k: self._argument(k, v, call, by) for k, v in call._arguments.items()}}
            for call in given
        ]

    def _argument(self, name: str, value: Any, call: Call, by: Any) -> Any:
        if value is None:
            return None
        if name == "filters":
            return self.filters(value)
        if name == "formula":
            self._columns.add(call._arguments["formula_param"])
            self._steps = [("group_by", {"by": names(by)})]
            text, _ = self._prepare(value, assigns=True)
            self._steps = []
            return text
        if name == "op_control":
            return {field: choice.value for field, choice in value._asdict().items()}
        if name == "non_unique_sentinel":
            return typed_value(value) or refuse(f"{value!r} as a sentinel")
        if name.endswith("_time"):
            return duration_cell(value)
        return value.value if isinstance(value, Enum) else value

    def _prepare(self, formula: Any, assigns: bool) -> tuple[str, dict[str, object]]:
        order: dict[str, object] = {}
        if isinstance(formula, ConcurrencyControl):
            self.params |= formula._params
            formula, order = formula._text, formula._order
        if not isinstance(formula, str):
            raise DHError(f"a formula is a string, not {formula!r}")
        assigned = _ASSIGNED.match(formula) if assigns else None
        start = assigned.end() if assigned else 0
        self._has_state = False
        text = formula[:start] + self._resolve(formula[start:])
        if assigned:
            self._columns.add(assigned[1])
        # Threads would gain nothing under the GIL, and in order a function can keep state.
        return text, (order | {"serial": True} if self._has_state else order)

    def _resolve(self, text: str) -> str:
        position = 0
        while found := _NAME.search(text, position):
            position = found.end()
            if found["name"] and (replaced := self._replace(text, found)):
                replacement, end = replaced
                text = text[: found.start()] + replacement + text[end:]
                position = found.start() + len(replacement)
        return text

    def _replace(self, text: str, found: re.Match[str]) -> tuple[str, int] | None:
        """What stands for a name of the caller's, and where that name or its call ends."""
        name, *attributes = found["name"].split(".")
        is_column = name in self._columns or (name[-1] == "_" and name[:-1] in self._columns)
        is_bare_call = found["call"] and not attributes
        if name in _RESERVED or name in self.params or (is_column and not is_bare_call):
            return None
        value, start = _variable(name), found.start()
        if value is _MISSING or isinstance(value, DType):
            return None
        # The methods of a value, such as a string's, are the engine's.
        path = name
        while (typed := typed_value(value)) is None and attributes:
            path += "." + attributes[0]
            value = getattr(value, attributes.pop(0), _MISSING)
            if value is _MISSING:
                return None
        if value is None and not attributes:
            return "null", start + len(path)
        if typed is not None:
            alias = path.replace(".", "__")
            self.params[alias] = typed
            return None if alias == path else (alias, start + len(path))
        if found["call"] and callable(value):
            return self._call(text, found, value)
        if callable(value) or isinstance(value, ModuleType) or found["call"]:
            return None
        return refuse(
            f"a {type(value).__name__} in a formula", f"'{path}' is one, in: {text.strip()}"
        )

    def _call(self, text: str, found: re.Match[str], function: Any) -> tuple[str, int] | None:
        from tickgraph import _functions

        name = found["name"]
        if "." not in name and _functions.is_built_in(name):
            return None
        arguments, end = _split_arguments(text, found.end())
        arguments = list(map(self._resolve, arguments))
        cast = _CAST.search(text, 0, found.start())
        cast_type = _CAST_TYPES.get(cast[1]) if cast else None
        alias, lent = _functions.lend(
            name, function, arguments, self._type_of, cast_type, self._is_pure
        )
        self._functions.append(lent)
        self._has_state |= not self._is_pure and not is_numpy(function, "ufunc")
        return f"{alias}({','.join(arguments)})", end

    def _type_of(self, expression: str) -> str:
        """Asks the engine, on a table with the same columns and no rows."""
        columns = [core.Column.of(name, type_, []) for name, type_ in self._fields]
        table = runtime().new_table(core.Batch(columns))
        for operation, arguments in self._steps:
            table = table.apply(operation, arguments, self.params)
        table = table.apply("select", {"formulas": f"Argument = {expression}"}, self.params)
        return table.fields()[0][1]
