"""Reads and prints a table's rows."""

from __future__ import annotations

import functools
from collections import namedtuple
from collections.abc import Iterable, Iterator
from typing import Any

import _tickgraph as core
from tickgraph._common import DHError, Names, names
from tickgraph._runtime import runtime, this_thread
from tickgraph._values import to_array, to_values


def columns_of(rows: core.Rows, cols: Names | None) -> list[core.Column]:
    return [rows.column(name) for name in names(cols)] or rows.batch().columns()


def parts_of(rows: core.Rows, size: int) -> Iterator[core.Rows]:
    if size < 1:
        raise DHError(f"chunk_size is {size} but must be positive")
    return (rows.slice(first, size) for first in range(0, rows.size(), size))


def arrays_of(rows: core.Rows, cols: Names | None) -> dict[str, Any]:
    return {column.name: to_array(column) for column in columns_of(rows, cols)}


def html_of(rows: core.Rows, most_rows: int = 20) -> str:
    """The first and last rows, with every name and cell as plain text."""
    from html import escape

    def line(tag: str, texts: Iterable[str | None]) -> str:
        cells = ("<i>null</i>" if text is None else escape(text) for text in texts)
        return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>\n"

    def lines(first: int, count: int) -> str:
        texts = [column.texts() for column in columns_of(rows.slice(first, count), None)]
        return "".join(line("td", row) for row in zip(*texts, strict=True))

    size, half, columns = rows.size(), most_rows // 2, columns_of(rows.slice(0, 0), None)
    head = line("th", [one.name for one in columns]) + line("td", [one.type for one in columns])
    if size <= most_rows:
        body = lines(0, size)
    else:
        body = lines(0, half) + line("td", ["..."] * len(columns)) + lines(size - half, half)
    # The classes keep MathJax from typesetting what lies between two dollar signs.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore">\n<thead>{head}</thead>\n'
        f"<tbody>{body}</tbody>\n</table>\n<small>{size} {'row' if size == 1 else 'rows'}</small>"
    )


def _dicts_of(rows: core.Rows, cols: Names | None) -> Iterator[dict[str, Any]]:
    values = {column.name: to_values(column) for column in columns_of(rows, cols)}
    return (dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True))


@functools.lru_cache
def _tuple_class(name: str, fields: tuple[str, ...]) -> Any:
    return namedtuple(name, fields, rename=True)


class Readable:
    """The reading half of `Table`. Each call sees the rows of one step."""

    _table: core.Table

    def _rows(self) -> core.Rows:
        return (this_thread.readers or {}).get(self._table, self._table.snapshot)()

    def _batch(self, cols: Names | None = None) -> core.Batch:
        return core.Batch(columns_of(self._rows(), cols))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._batch().__arrow_c_stream__()

    def __repr__(self) -> str:
        try:
            return self.to_string(20).rstrip("\n")
        except DHError as error:
            return f"<a table that cannot be read: {error}>"

    def _repr_html_(self) -> str | None:
        try:
            return html_of(self._rows())
        except DHError:
            return None  # Jupyter then shows the `repr`, which has the cause.

    def to_string(self, num_rows: int = 10, cols: Names | None = None) -> str:
        """The first and last rows, `num_rows` in all, in aligned columns."""
        if num_rows < 0:
            raise DHError(f"num_rows is {num_rows} but cannot be negative")
        rows = runtime().new_table(self._batch(cols)).snapshot() if cols else self._rows()
        return rows.to_string(num_rows)

    def iter_dict(
        self, cols: Names | None = None, *, chunk_size: int = 2048
    ) -> Iterator[dict[str, Any]]:
        """Each row as a dict, in which null is None."""
        return (row for part in parts_of(self._rows(), chunk_size) for row in _dicts_of(part, cols))

    def iter_tuple(
        self, cols: Names | None = None, *, tuple_name: str = "Deephaven", chunk_size: int = 2048
    ) -> Iterator[Any]:
        """Each row as a named tuple, in which null is None."""
        return self._tuples(self.iter_dict(cols, chunk_size=chunk_size), tuple_name)

    def iter_chunk_dict(
        self, cols: Names | None = None, chunk_size: int = 2048
    ) -> Iterator[dict[str, Any]]:
        """Each run of rows as a dict of NumPy arrays."""
        return (arrays_of(part, cols) for part in parts_of(self._rows(), chunk_size))

    def iter_chunk_tuple(
        self, cols: Names | None = None, tuple_name: str = "Deephaven", chunk_size: int = 2048
    ) -> Iterator[Any]:
        """Each run of rows as a named tuple of NumPy arrays."""
        return self._tuples(self.iter_chunk_dict(cols, chunk_size), tuple_name)

    @staticmethod
    def _tuples(dicts: Iterator[dict[str, Any]], name: str) -> Iterator[Any]:
        make: Any = None
        for row in dicts:
            make = make or _tuple_class(name, tuple(row))
            yield make(*row.values())
