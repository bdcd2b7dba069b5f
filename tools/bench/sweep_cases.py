"""Every operation and formula function, in families whose members should cost about the same."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import tickgraph as tg
from sweep_shapes import PLAIN, ROW_NS
from tickgraph import Table, agg, updateby
from tickgraph.experimental.data_index import data_index
from tickgraph.experimental.outer_joins import full_outer_join, left_outer_join
from tickgraph.stream import add_only_to_blink, blink_to_append_only

Build = Callable[[Table], Any]
FEEDS = ("static", "append", "churn", "slide")


@dataclass(frozen=True)
class Case:
    family: str
    name: str
    columns: list[str]
    build: Build
    feeds: tuple[str, ...] = FEEDS


def family(
    name: str, columns: str, builds: dict[str, Build], feeds: tuple[str, ...] = FEEDS
) -> Iterator[Case]:
    return (Case(name, case, columns.split(), build, feeds) for case, build in builds.items())


def call(method: str, *arguments: Any) -> Build:
    return lambda table: getattr(table, method)(*arguments)


def methods(names: str, *arguments: Any) -> dict[str, Build]:
    return {name: call(name, *arguments) for name in names.split()}


def by_key(method: str, module: Any, names: str, *arguments: Any) -> dict[str, Build]:
    """Aggregations or `update_by` operations that take the same arguments."""
    return {name: call(method, getattr(module, name)(*arguments), "Key") for name in names.split()}


def of_strings(builds: dict[str, Build]) -> dict[str, Build]:
    return {f"{name}(Text)": build for name, build in builds.items()}


def firsts(table: Table, key: str | list[str]) -> Table:
    """A right side that ticks with the left, but seldom changes."""
    return table.first_by(key)


def joined(join: Callable[..., Table], key: str | list[str]) -> Build:
    return lambda table: join(table, firsts(table, key), key, "R = X")


def as_of(join: Callable[..., Table], on: list[str]) -> Build:
    return lambda table: join(table, table.where("Id % 10 == 0"), on, "R = X")


def halves(table: Table) -> list[Table]:
    return [table.where("Id % 200 < 100"), table.where("Id % 200 >= 100")]


def merged_by_text(table: Table) -> Table:
    """Each input has a dictionary of its own."""
    inputs = [half.update("Text = Text + ``").sort("Text") for half in halves(table)]
    return tg.merge_sorted(inputs, "Text")


def transformed(function: Callable[[Table], Table]) -> Build:
    return lambda table: table.partition_by("Key").transform(function).merge()


def of_groups(formula: str) -> Build:
    return lambda table: table.group_by("Key").select(["Key", f"R = {formula}"])


def snapshots(incremental: bool = False) -> Build:
    return lambda table: table.snapshot_when(table.count_by("Rows"), incremental=incremental)


def history_of_last_rows(table: Table) -> Table:
    trigger = table.where(f"Id >= {table.size} && Id % 100 == 0").view("Stamp = Id")
    return table.tail(10).snapshot_when(trigger, history=True)


def tree(table: Table) -> Any:
    return table.update("Up = Id == 0 ? NULL_LONG : (long) (Id / 10)").tree("Id", "Up", True)


aggregations = partial(by_key, "agg_by", agg)
windows = partial(by_key, "update_by", updateby)
EXPONENTIAL = "ema{0} ems{0} emmin{0} emmax{0} emstd{0}"
ROLLING = " ".join(
    f"rolling_{name}{{0}}" for name in ["sum", "prod", "avg", "std", "min", "max", "count"]
)
JOINS: dict[str, Callable[..., Table]] = {
    "natural_join": Table.natural_join,
    "exact_join": Table.exact_join,
    "join": Table.join,
    "left_outer_join": left_outer_join,
    "full_outer_join": full_outer_join,
}


def operations() -> Iterator[Case]:
    yield from family("rows", "Key X", {
        **methods("where", "X > 1"),
        "where(in)": call("where", "Key icase in `00000007`, `00000011`"),
        **methods("where_one_of", ["X > 1.4", "Key == `00000007`"]),
        **methods("update select view update_view lazy_update", "R = X * 2"),
        "other_rows": call("update", "R = X - X_[ii - 1]"),
        "reverse": call("reverse"),
        "merge": lambda t: tg.merge([t, t.view(t.column_names)]),
    })  # fmt: skip
    yield from family("parts", "Key X", {
        "source": lambda t: t,
        **methods("drop_columns move_columns_up move_columns_down", "X"),
        **methods("move_columns", 0, "X"),
        **methods("rename_columns", "R = X"),
        **methods("flatten"),
        **methods("head tail", 1000),
        **methods("head_pct tail_pct", 0.5),
        **methods("slice", 5, -5),
        **methods("slice_pct", 0.25, 0.75),
    })  # fmt: skip
    yield from family("history", "Key Time X", {
        "keep_last": lambda t: t.keep_last("Time", (t.size // 2 + 1) * ROW_NS),
        "snapshot_when": snapshots(),
        "snapshot_when(incremental)": snapshots(incremental=True),
    })  # fmt: skip
    yield from family("history", "Key X", {
        "add_only_to_blink": add_only_to_blink,
        "remove_blink": lambda t: add_only_to_blink(t).remove_blink(),
        "blink_to_append_only": lambda t: blink_to_append_only(add_only_to_blink(t)),
        "ring_table": lambda t: tg.ring_table(t, t.size + 1),
        "snapshot_when(history)": history_of_last_rows,
    }, ("append",))  # fmt: skip
    yield from family("sort", "Text Time X", {
        **methods("sort sort_descending", "X"),
        **of_strings(methods("sort", "Text")),
        "sort(Text, X)": call("sort", ["Text", "X"]),
        "merge_sorted": lambda t: tg.merge_sorted(halves(t), "Time"),
        "merge_sorted(Text)": merged_by_text,
    })  # fmt: skip
    yield from family("totals", "Key X N", {
        **aggregations("sum_ avg first last abs_sum var std min_ max_", "X"),
        **aggregations("count_", "R"),
        **aggregations("count_where", "R", "X > 1"),
        **aggregations("weighted_sum weighted_avg", "N", "X"),
        **aggregations("sorted_first sorted_last", "X", "N"),
        **methods("select_distinct", "Key"),
    })  # fmt: skip
    yield from family("all_columns", "Key X", methods("sum_by avg_by first_by last_by", "Key"))
    yield from family("all_columns", "Code X", {"sum_by(Code)": call("sum_by", "Code")})
    yield from family("all_columns", "Key Code X", {
        "sum_by(Key, Code)": call("sum_by", ["Key", "Code"]),
    })  # fmt: skip
    yield from family("values", "Key Text X N", {
        **aggregations("median count_distinct unique", "X"),
        **aggregations("pct", 0.9, "X"),
        **aggregations("distinct", "N"),
        **of_strings(aggregations("min_ median count_distinct unique", "Text")),
        **of_strings(aggregations("sorted_last", "Text", "N")),
        **aggregations("formula", "R = max(X) - min(X)"),
        **methods("head_by tail_by", 3, "Key"),
        "ungroup": lambda t: t.group_by("Key").ungroup(),
    })  # fmt: skip
    yield from family("groups", "Key X N", {
        **{name: of_groups(f"{name}(X)") for name in ["len", "last", "sum", "max", "std"]},
        "median": of_groups("median(X)"),
        "wavg": of_groups("wavg(X, N)"),
    })  # fmt: skip
    yield from family("join", "Key X", {
        **{name: joined(join, "Key") for name, join in JOINS.items()},
        **{f"{name}(Id)": joined(JOINS[name], "Id") for name in ("natural_join", "join")},
        "where_in": lambda t: t.where_in(firsts(t, "Key"), "Key"),
        "where_not_in": lambda t: t.where_not_in(firsts(t, "Key").head(5), "Key"),
    })  # fmt: skip
    yield from family("join", "Key Code Time X", {
        "natural_join(Key, Code)": joined(Table.natural_join, ["Key", "Code"]),
        "aj": as_of(Table.aj, ["Key", "Time"]),
        "raj": as_of(Table.raj, ["Key", "Time"]),
        "aj(X)": as_of(Table.aj, ["Key", "X"]),
    })  # fmt: skip
    yield from family("join", "Text X", {"aj(Text)": as_of(Table.aj, ["Text"])})
    yield from family("running", "Key Time X", {
        **windows("cum_sum cum_prod cum_min cum_max forward_fill delta", "R = X"),
        **windows("cum_count_where", "R", "X > 1"),
        **windows(EXPONENTIAL.format("_tick"), 20, "R = X"),
        **windows(EXPONENTIAL.format("_time"), "Time", "PT1S", "R = X"),
    })  # fmt: skip
    yield from family("rolling", "Key Time X N", {
        **windows(ROLLING.format("_tick"), "R = X", 20),
        **windows(ROLLING.format("_time"), "Time", "R = X", "PT1S"),
        **windows("rolling_group_tick", "R = X", 5),
        **windows("rolling_group_time", "Time", "R = X", "PT0.005S"),
        **windows("rolling_wavg_tick", "N", "R = X", 20),
        **windows("rolling_wavg_time", "Time", "N", "R = X", "PT1S"),
        **windows("rolling_count_where_tick", "R", "X > 1", 20),
        **windows("rolling_count_where_time", "Time", "R", "X > 1", "PT1S"),
    })  # fmt: skip
    yield from family("partition", "Key Text X N", {
        "partition_by": lambda t: t.partition_by("Key").merge(),
        "transform(where)": transformed(lambda t: t.where("X > 1").tail(5)),
        "transform(last_by)": transformed(lambda t: t.last_by("Text")),
        "transform(sort)": transformed(lambda t: t.sort("X")),
        "data_index": lambda t: data_index(t, "Key"),
        "rollup": call("rollup", agg.sum_("X"), ["Key", "N"]),
        "tree": tree,
    })  # fmt: skip


# Each line is a template, and then the words that take the place of its `@`.
FORMULAS = {
    "numbers": """
        X @ Y: + - * / % < ==
        N @ Id: + - * / & | ^ >=
        X > 1 @ Y > 0.5: && ||
        @: -X !(X>1) X>1?X:Y (int)X (double)N (float)X ii k
        @(X): sqrt cbrt exp expm1 log log10 log1p floor ceil rint sin cos tan atan sinh cosh tanh
        @(Y): asin acos toRadians toDegrees abs round signum isNull isNaN isInf isFinite
        @(X, Y): pow hypot atan2 replaceIfNull replaceIfNaN replaceIfNullOrNaN replaceIfNonFinite
        @(X, 0.75, 1.25): clamp inRange
        @(N, 5): lowerBin upperBin
        @(X, Y, N): sum absSum product avg var std median min max count
        @(): random randomBool
        @(1, 9): randomGaussian randomInt randomLong randomFloat randomDouble""",
    "strings": """
        Text.@(): length isEmpty isBlank trim toUpperCase toLowerCase
        Text.@(2): charAt substring
        Text.@(`12`): concat contains startsWith endsWith indexOf lastIndexOf compareTo equals
        Text.@(`12`): equalsIgnoreCase matches split
        Text.@(`12`, `x`): replace replaceAll replaceFirst
        Text @ Key: + < ==
        Text.@(Key): contains equalsIgnoreCase
        @(Text): parseInt parseLong parseFloat parseDouble
        @(Text.substring(Text.length() - 2)): parseByte parseShort
        String.valueOf(@): X N Time Date
        @: N.toString() parseBoolean(Text.substring(7)==`1`?`true`:`false`)""",
    "times": """
        @(Time, 'ET'): toLocalDate toLocalTime atMidnight year monthOfYear dayOfMonth dayOfYear
        @(Time, 'ET'): dayOfWeek dayOfWeekValue formatDate minuteOfHour secondOfMinute hourOfDay
        @(Time, 'ET'): millisOfSecond nanosOfSecond minuteOfDay secondOfDay millisOfDay nanosOfDay
        @(Time): epochNanos epochMicros epochMillis epochSeconds
        epoch@ToInstant(N): Nanos Micros Millis Seconds Auto
        diff@(Time, now()): Nanos Micros Millis Seconds Minutes Hours Days Years365 YearsAvg
        @(Time, now()): isBefore isAfter
        @(Time, Span): plus minus
        @(Time, MINUTE): lowerBin upperBin
        Date.get@(): Year MonthValue DayOfMonth DayOfYear DayOfWeek
        Clock.get@(): Hour Minute Second
        Time.@(): toEpochMilli getEpochSecond
        Span.to@(): Nanos Millis Seconds
        @: toInstant(Date,Clock,'ET') epochDays(Date) epochDaysToLocalDate(N) today() Date+'P1M'
        @: todayLocalDate() Date+parsePeriod(`P1D`)
        @(N > 50 ? `ET` : `JP`): timeZone parseTimeZone
        hourOfDay(Time, @): N>50?`ET`:`JP`""",
    "parsing": """
        @: parseInstant(``+Time) parseLocalDate(formatDate(Time,'ET')) parseDuration(`PT`+Id+`S`)
        @: parseLocalTime(``+toLocalTime(Time,'ET'))""",
    "vectors": """
        @(V): len first last count sum absSum product avg var std median min max
        @(V, V): wsum wavg
        @(X, Y): vec array
        @: V[1] V.get(1) V.size() V.subVector(1,3) V*2 V+V""",
}


def formulas() -> Iterator[Case]:
    for name, lines in FORMULAS.items():
        for line in lines.strip().splitlines():
            template, words = line.strip().rsplit(": ", 1)
            for formula in (template.replace("@", word) for word in words.split()):
                columns = [column for column in PLAIN if re.search(rf"\b{column}\b", formula)]
                yield Case(name, formula, columns, call("select", f"R = {formula}"), FEEDS[:2])


# A graph repeats one of these, each on the one before or all on the source.
LINKS: dict[str, Callable[[Table, Table], Table]] = {
    "where": lambda table, _: table.where("X > 0"),
    "update": lambda table, _: table.update("X = X + 1"),
    "last_by": lambda table, _: table.last_by("Id"),
    "sort": lambda table, _: table.sort("X"),
    "natural_join": lambda table, source: (
        table.natural_join(source, "Id", "R = X").view(["Id", "X = R"]).select()
    ),
    "merge": lambda table, source: tg.merge([table, source.head(0)]).select(),
}
