"""Joins that keep the rows without a match."""

from tickgraph._common import Names
from tickgraph.table import Table


def left_outer_join(
    l_table: Table, r_table: Table, on: Names | None = None, joins: Names | None = None
) -> Table:
    """As `Table.join`, but a left row with no match stays, with nulls."""
    return l_table._apply("left_outer_join", r_table=r_table, on=on, joins=joins)


def full_outer_join(
    l_table: Table, r_table: Table, on: Names | None = None, joins: Names | None = None
) -> Table:
    """As `left_outer_join`, followed by the right rows that have no match."""
    return l_table._apply("full_outer_join", r_table=r_table, on=on, joins=joins)
