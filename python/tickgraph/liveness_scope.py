"""Scopes own the tables and listeners that are made while they are open."""

import contextlib
from collections.abc import Iterator
from typing import Any, Self

import _tickgraph as core
from tickgraph._common import DHError


def _find_handle(referent: object) -> object:
    return getattr(referent, "_table", None) or getattr(referent, "_handle", None)


def is_liveness_referent(referent: object) -> bool:
    """Whether a scope can hold it."""
    return _find_handle(referent) is not None


def _handle_of(referent: object) -> object:
    handle = _find_handle(referent)
    if handle is None:
        raise DHError(f"a scope holds tables and started listeners, not {referent!r}")
    return handle


class LivenessScope:
    """Can be opened many times. What it owns stops once it is released or dropped."""

    def __init__(self) -> None:
        self._scope = core.Scope()

    @contextlib.contextmanager
    def open(self) -> Iterator[Self]:
        """Makes it this thread's innermost scope, for a `with` block."""
        with contextlib.closing(self._scope.open()):
            yield self

    def release(self) -> None:
        """Drops all its references."""
        self._scope.release()

    def manage(self, referent: Any) -> None:
        """Adds a reference from this scope."""
        self._scope.manage(_handle_of(referent))

    def unmanage(self, referent: Any) -> None:
        """Drops a reference from this scope."""
        self._scope.unmanage(_handle_of(referent))

    def preserve(self, referent: Any) -> None:
        """Hands a reference to the enclosing scope."""
        self._scope.preserve(_handle_of(referent))


SimpleLivenessScope = LivenessScope


@contextlib.contextmanager
def liveness_scope() -> Iterator[LivenessScope]:
    """A scope for one `with` block, or as a decorator, for each call."""
    scope = LivenessScope()
    try:
        with scope.open():
            yield scope
    finally:
        scope.release()
