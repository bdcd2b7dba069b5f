"""The error class, where Deephaven has it."""

from tickgraph._common import DHError

__all__ = ["DHError"]
