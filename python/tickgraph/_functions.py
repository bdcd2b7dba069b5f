"""Lends Python functions and NumPy ufuncs to the engine, for formulas to call."""

import contextlib
import datetime as dt
import functools
import inspect
import itertools
import types
import typing
from collections.abc import Callable
from typing import Any

import _tickgraph as core
from tickgraph import time
from tickgraph._common import DHError, refuse
from tickgraph._runtime import runtime, this_thread
from tickgraph._values import NUMPY, is_numpy, make_column, to_values, type_of_class

Evaluate = Callable[[list[core.Column], int], core.Column]
_numbers = itertools.count(1)
# A transform compiles its formulas again for each new key, so their functions stay.
_of_transforms: dict[tuple[object, ...], tuple[str, core.Function]] = {}


@functools.cache
def is_built_in(name: str) -> bool:
    try:
        runtime().empty_table(0).apply("update", {"formulas": f"X = {name}()"}, {})
    except DHError as error:
        return error.kind != "UnknownName"
    return True


def _choices(annotation: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


def _without_none(annotation: Any) -> Any:
    others = [choice for choice in _choices(annotation) if choice is not type(None)]
    return others[0] if len(others) == 1 else Any


def _type_of(annotation: Any) -> str | None:
    annotation = _without_none(annotation)
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is None or not arguments:
        return type_of_class(annotation) if isinstance(annotation, type) else None
    # The element is last in `list[int]` and in NumPy's array types, where a dtype wraps it.
    element = _type_of(arguments[0] if arguments[-1] is ... else arguments[-1])
    return element if origin.__name__ == "dtype" else element and f"{element}[]"


def _annotations(function: Callable[..., Any], count: int) -> tuple[list[Any], Any]:
    """Those of `count` positional arguments, and that of the result."""
    signature = inspect.Signature()
    # Functions written in C may have none, and an annotation may name what is out of reach.
    with contextlib.suppress(ValueError, NameError):
        signature = inspect.signature(function)
        signature = inspect.signature(function, eval_str=True)
    found = []
    for parameter in signature.parameters.values():
        found += [parameter.annotation] * (count if parameter.kind.name == "VAR_POSITIONAL" else 1)
    return (found + [Any] * count)[:count], signature.return_annotation


def _converter(annotation: Any) -> Callable[[Any], Any] | None:
    wanted = _without_none(annotation)
    wanted = typing.get_origin(wanted) or wanted
    by_class: dict[Any, Callable[[Any], Any]] = {
        dt.datetime: time.to_datetime,
        dt.timedelta: time.to_timedelta,
        list: lambda array: array.tolist(),
    }
    by_name = {"Timestamp": time.to_pd_timestamp, "Timedelta": time.to_pd_timedelta}
    return by_class.get(wanted) or by_name.get(getattr(wanted, "__name__", ""))


def _by_row(function: Callable[..., Any], annotations: list[Any], result: str) -> Evaluate:
    converters = list(map(_converter, annotations))
    needs_value = [
        place
        for place, annotation in enumerate(annotations)
        if _type_of(annotation) and type(None) not in _choices(annotation)
    ]

    def evaluate(columns: list[core.Column], rows: int) -> core.Column:
        arguments = list(map(to_values, columns))
        for place, convert in enumerate(converters):
            if convert:
                arguments[place] = [v if v is None else convert(v) for v in arguments[place]]
        skipped = {r for p in needs_value for r, value in enumerate(arguments[p]) if value is None}
        each_row = zip(*arguments, strict=True) if arguments else [()] * rows
        results = [None if r in skipped else function(*row) for r, row in enumerate(each_row)]
        return make_column("result", result, results)

    return evaluate


def _by_chunk(ufunc: Any, result: str) -> Evaluate:
    import numpy as np

    def evaluate(columns: list[core.Column], rows: int) -> core.Column:
        arguments, nulls = [], np.zeros(rows, bool)
        for column in columns:
            cells, is_null = column.cells()
            arguments.append(np.frombuffer(cells, NUMPY[column.type][0]))
            nulls |= np.frombuffer(is_null, bool)
        # A mask would keep NumPy from its fast loops.
        where = ~nulls if nulls.any() else True
        results = ufunc(*arguments, out=np.zeros(rows, NUMPY[result][0]), where=where)
        return core.Column.of_cells("result", result, results.view("uint8"), nulls)

    return evaluate


def _ufunc_types(name: str, ufunc: Any, given: list[str]) -> tuple[list[str], str]:
    import numpy as np

    if ufunc.nout != 1 or len(given) != ufunc.nin or not set(given) <= set(NUMPY):
        raise DHError(f"{name} takes {ufunc.nin} numbers and must give one, but has {given}")
    # Small integers would give half-precision results.
    wide = ["int" if type_ in ("byte", "short") else type_ for type_ in given]
    try:
        loop = ufunc.resolve_dtypes((*(np.dtype(NUMPY[type_][0]) for type_ in wide), None))
    except TypeError:
        raise DHError(f"{name} does not take {given}", "TypeMismatch") from None
    return wide, type_of_class(loop[-1].type) or refuse(f"the {loop[-1]} that {name} gives")


def lend(
    name: str,
    function: Callable[..., Any],
    arguments: list[str],
    type_of_text: Callable[[str], str],
    cast: str | None,
    is_pure: bool,
) -> tuple[str, core.Function]:
    """The engine's name for `function` with these arguments, and what keeps that name valid."""
    if is_numpy(function, "ufunc"):
        parameters, result = _ufunc_types(name, function, list(map(type_of_text, arguments)))
        evaluate, is_pure = _by_chunk(function, result), True
    else:
        annotations, returned = _annotations(function, len(arguments))
        parameters = [
            type_ if (type_ := _type_of(annotation)) and "[" not in type_ else type_of_text(text)
            for annotation, text in zip(annotations, arguments, strict=True)
        ]
        advice = f"annotate the result of {name}, as in '-> float', or write (double) {name}(...)"
        result = _type_of(returned) or cast or refuse("columns of Python objects", advice)
        evaluate = _by_row(function, annotations, result)
    # Each access to a method makes a new object.
    identity = id(getattr(function, "__self__", None)), id(getattr(function, "__func__", function))
    key = (identity, *parameters, result, is_pure)
    if key in _of_transforms:
        return _of_transforms[key]
    alias = f"{name.replace('.', '_').lstrip('_')}_py{next(_numbers)}"
    any_table = runtime().empty_table(0)
    lent = alias, core.lend_function(any_table, alias, parameters, result, is_pure, evaluate)
    if this_thread.is_in_transform:
        _of_transforms[key] = lent
    return lent
