"""Small tables that many scripts start from, and ways to wait for ticking ones."""

from deephaven import empty_table, new_table
from deephaven.column import bool_col, datetime_col, double_col, int_col, long_col, string_col
from deephaven.constants import NULL_DOUBLE, NULL_INT


def morning(*times):
    return [f"2024-03-08T{time} ET" for time in times]


def trades():
    times = "09:30:00 09:30:20 09:30:45 09:31:05 09:31:30 09:32:10 09:33:00 09:35:15"
    return new_table(
        [
            datetime_col("Time", morning(*times.split())),
            string_col("Sym", ["AAPL", "MSFT", "AAPL", "IBM", "MSFT", "AAPL", "IBM", "AAPL"]),
            string_col("Side", ["buy", "sell", "buy", "buy", "buy", "sell", "sell", "buy"]),
            double_col("Price", [170.5, 405.25, 170.75, 195.0, 404.5, 171.0, 194.25, 170.25]),
            int_col("Size", [100, 50, 200, 75, 50, 300, 25, 100]),
        ]
    )


def quotes():
    times = "09:29:58 09:30:20 09:30:40 09:31:10 09:32:00 09:34:00"
    return new_table(
        [
            datetime_col("Time", morning(*times.split())),
            string_col("Sym", ["AAPL", "MSFT", "AAPL", "IBM", "AAPL", "MSFT"]),
            double_col("Bid", [170.4, 405.0, 170.7, 194.9, 170.9, 404.0]),
            double_col("Ask", [170.6, 405.5, 170.8, 195.2, 171.1, 404.4]),
        ]
    )


def listings():
    return new_table(
        [
            string_col("Sym", ["AAPL", "MSFT", "NVDA"]),
            string_col("Sector", ["hardware", "software", "hardware"]),
            long_col("Lot", [100, 50, 10]),
        ]
    )


def people():
    return new_table(
        [
            string_col("Name", ["Ann Lee", "bob ray", " Cy Young ", "Zoë Müller"]),
            string_col("Email", ["ann@a.example", "BOB@b.example", "cy@a.example", "z@c.example"]),
            string_col("Code", ["NY-0012", "TX-0345", "NY-6789", "CA-0001"]),
        ]
    )


def readings():
    """Every column but the first has nulls."""
    return new_table(
        [
            string_col("Sensor", ["a", "b", "a", "b", "a", "c"]),
            double_col("Temp", [20.5, NULL_DOUBLE, NULL_DOUBLE, 18.0, 22.5, NULL_DOUBLE]),
            int_col("Level", [3, 7, NULL_INT, 1, 5, NULL_INT]),
            string_col("Note", ["ok", None, "check", None, "ok", "new"]),
            bool_col("Valid", [True, False, None, True, True, None]),
        ]
    )


def numbers(count=10):
    return empty_table(count).update("X = i")


def when_it_has(rows, table):
    """Waits, for ten seconds at most, until a ticking table has that many rows."""
    for _ in range(200):
        if table.size >= rows:
            return table
        table.await_update(50)
    raise TimeoutError(f"the table has {table.size} rows, not {rows}")


def finish_cycle(table):
    """Deephaven's `add` returns during its cycle, before other tables have the new rows."""
    table.await_update(1)
