"""What most modules share: lists of names, and errors."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")
Names = str | Sequence[str]


class DHError(Exception):
    """Any error of the engine's. `kind` is its class, such as "UnknownName" or "Stopped"."""

    def __init__(self, message: str = "", kind: str = "InvalidArgument") -> None:
        # A message may quote data, which must not act on the terminal that shows it.
        shown = (c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(message))
        super().__init__("".join(shown))
        self.kind = kind

    @property
    def root_cause(self) -> str:
        """The message, or of a Python function's failure, the last line of its traceback."""
        return str(self).rstrip().rpartition("\n")[2] if self.kind == "Host" else str(self)

    @property
    def traceback(self) -> str:
        import traceback

        return "".join(traceback.format_exception(self))

    compact_traceback = traceback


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


class _AbsentModules:
    """Stands last among the finders of modules, and so is asked for those that do not exist."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        package, _dot, module = name.rpartition(".")
        if package.partition(".")[0] == "tickgraph":
            getattr(sys.modules[package], module, None)  # Raises if `refuse_names` lists it.


sys.meta_path.append(_AbsentModules)


def of_class(value: object, cls: type[T], wanted: str) -> T:
    if not isinstance(value, cls):
        raise DHError(f"expected {wanted} but found {type(value).__name__}", "TypeMismatch")
    return value


def listed(items: T | Iterable[T] | None) -> list[T]:
    if items is None:
        return []
    if isinstance(items, Iterable) and not isinstance(items, str | bytes):
        return list(items)
    return [items]


def names(items: Names | None) -> list[str]:
    return [items] if isinstance(items, str) else list(() if items is None else items)
