"""Orders the formulas or filters of one call."""

import copy
import itertools
from collections.abc import Sequence
from typing import Self

import _tickgraph as core
from tickgraph._common import listed

_numbers = itertools.count(1)


class Barrier:
    """An identity that one expression declares and later ones respect."""

    def __init__(self) -> None:
        self._name = f"barrier {next(_numbers)}"


class ConcurrencyControl:
    """A formula or a filter, with the order in which it must be evaluated."""

    def __init__(self, text: str, params: dict[str, core.Value] | None = None) -> None:
        self._text = text
        self._params = params or {}
        self._order: dict[str, object] = {}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._text!r})"

    def _with(self, **order: object) -> Self:
        result = copy.copy(self)
        result._order = self._order | order
        return result

    def _with_barriers(self, role: str, barriers: Barrier | Sequence[Barrier]) -> Self:
        added: list[Barrier] = listed(barriers)
        known: list[object] = listed(self._order.get(role))
        return self._with(**{role: [*known, *(barrier._name for barrier in added)]})

    def with_serial(self) -> Self:
        """Its rows run in order, on one thread at a time."""
        return self._with(serial=True)

    def with_declared_barriers(self, barriers: Barrier | Sequence[Barrier]) -> Self:
        """It finishes before any expression that respects these barriers starts."""
        return self._with_barriers("declared_barriers", barriers)

    def with_respected_barriers(self, barriers: Barrier | Sequence[Barrier]) -> Self:
        """It starts after the expressions that declare these barriers."""
        return self._with_barriers("respected_barriers", barriers)
