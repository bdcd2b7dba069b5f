"""What most modules share: lists of names, and errors for what is not offered."""

from collections.abc import Iterable, Sequence
from typing import Any, NoReturn, TypeVar

from _tickgraph import DHError

T = TypeVar("T")
Names = str | Sequence[str]


class NotOfferedError(DHError, NotImplementedError):
    """Deephaven has this, but tickgraph does not."""


def refuse(what: str, advice: str = "") -> NoReturn:
    raise NotOfferedError(f"tickgraph does not offer {what}" + (advice and f"; {advice}"))


def refuse_options(function: str, **is_given: object) -> None:
    for option, given in is_given.items():
        if given:
            refuse(f"the option {option} of {function}")


def fail_lookup(owner: str, name: str, absent: str, advice: str = "") -> NoReturn:
    """For a `__getattr__`. `absent` lists the names that only Deephaven has."""
    if name in absent.split():
        refuse(f"{owner}.{name}", advice)
    raise AttributeError(f"{owner} has no attribute {name!r}")


def refuse_names(module: dict[str, Any], absent: str, advice: str = "") -> None:
    module["__getattr__"] = lambda name: fail_lookup(module["__name__"], name, absent, advice)


def listed(items: T | Iterable[T] | None) -> list[T]:
    if items is None:
        return []
    if isinstance(items, Iterable) and not isinstance(items, str | bytes):
        return list(items)
    return [items]


def names(items: Names | None) -> list[str]:
    return [items] if isinstance(items, str) else list(() if items is None else items)
