"""Conversions between blink tables and those that keep their rows."""

from tickgraph._common import refuse_names
from tickgraph.table import Table


def add_only_to_blink(table: Table) -> Table:
    """Only the rows that each cycle adds."""
    return table._apply("add_only_to_blink")


def blink_to_append_only(table: Table) -> Table:
    """All the rows that a blink table has from now on."""
    return table._apply("blink_to_append_only")


refuse_names(globals(), "kafka stream_to_append_only")
