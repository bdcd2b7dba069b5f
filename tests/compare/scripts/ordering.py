"""Formulas with side effects, which ask for an order."""

import itertools

from deephaven.concurrency_control import Barrier
from deephaven.filters import Filter
from deephaven.table import Selectable

from .samples import numbers, trades


def serial_column():
    ids = itertools.count(100)

    def next_id() -> int:
        return next(ids)

    return trades().update(Selectable.parse("Id = next_id()").with_serial())


def columns_that_share_a_counter():
    ids = itertools.count()

    def next_id() -> int:
        return next(ids)

    barrier = Barrier()
    first = Selectable.parse("A = next_id()").with_serial().with_declared_barriers(barrier)
    second = Selectable.parse("B = next_id()").with_serial().with_respected_barriers(barrier)
    return numbers(5).update([first, second])


def serial_filter():
    seen = set()

    def is_new(sym: str) -> bool:
        new = sym not in seen
        seen.add(sym)
        return new

    return trades().where(Filter.from_("is_new(Sym)").with_serial())


def filter_that_waits_for_another():
    sizes = []

    def note(size: int) -> bool:
        sizes.append(size)
        return True

    def is_largest(size: int) -> bool:
        return size == max(sizes)

    barrier = Barrier()
    noted = Filter.from_("note(Size)").with_serial().with_declared_barriers(barrier)
    return trades().where(
        [noted, Filter.from_("is_largest(Size)").with_respected_barriers(barrier)]
    )
