"""The steps that are compared, by suite. They start from the table `left`; see seeded_test.py."""

from dataclasses import dataclass, replace

from both_engines import step


@dataclass(frozen=True)
class Case:
    steps: list
    # The columns that name a row's group, if rows come in the order in which groups appeared.
    groups: tuple = ()
    # Whether it needs rows that only arrive at the end, in order of time.
    needs_appends: bool = False
    # Whether its left side must tick, and whether its right side must.
    needs_ticks: tuple = (False, False)
    needs_static_right: bool = False


def case(*steps, **options):
    return Case(list(steps), **options)


def grouped(*steps, by=("Sym",)):
    return Case(list(steps), groups=by)


def agg_by(*aggs, by=("Sym",), **options):
    return grouped(step("agg_by", aggs=aggs, by=by, **options), by=by)


def update_by(*ops, by=("Sym",), **options):
    return case(step("update_by", ops=ops, by=by), **options)


NUMBERS = ["Qty", "Size", "Price", "Odd"]
ORDERED = [*NUMBERS, "Time", "Note", "Flag"]
ONLY_NUMBERS = {"view": ["Sym", *NUMBERS]}
# A departure: in an integer weighted sum, Deephaven takes a null int for the least int.
LONG_QTY = {"update": "Qty = (long)Qty"}

ROWS = {
    "where": case({"where": ["Price < 4", "Sym != `B`"]}),
    "where_nan": case({"where": "Odd >= 1"}),
    "where_listed": case({"where": "Sym in `A`, null"}),
    "where_one_of": case({"where_one_of": ["Size > 3", "isNull(Price)"]}),
    "update": case({"update": ["Value = Price * Size", "Ratio = Size / Qty", "Qty = Qty % 3"]}),
    "select": case({"select": ["Sym", "Low = Odd < Price"]}),
    "view": case({"view": ["Id", "Bin = lowerBin(Time, 2 * SECOND)"]}),
    "update_view": case({"update_view": "Far = abs(Odd - Price)"}),
    "lazy_update": case({"lazy_update": "Twice = Size * 2"}),
    "shifted": case({"update": ["Before = Price_[ii - 1]", "After = Sym_[ii + 2]"]}),
    "shifted_filter": case({"where": "Size > Size_[ii - 1]"}),
    "columns": case(
        {"drop_columns": "Odd"},
        {"rename_columns": ["Price = Size", "Size = Price"]},
        {"move_columns_up": "Note"},
        {"move_columns_down": "Id"},
        step("move_columns", idx=2, cols=["Flag", "Qty"]),
    ),
    "sort": case(step("sort", order_by=["Sym", "Odd"], order=["descending", "ascending"])),
    "sort_descending": case({"sort_descending": ["Flag", "Odd"]}),
    "reverse": case(step("reverse")),
    "flatten": case({"where": "Qty > 0"}, step("flatten")),
    "head": case({"head": 7}),
    "tail": case({"tail": 7}),
    "slice": case(step("slice", start=3, stop=-4)),
    "slice_end": case(step("slice", start=-9, stop=-2)),
    "head_pct": case({"head_pct": 0.3}),
    "tail_pct": case({"tail_pct": 0.3}),
    # Deephaven fails on an append-only table.
    "slice_pct": case({"sort": "Id"}, step("slice_pct", start_pct=0.25, end_pct=0.7)),
}

AGGREGATIONS = {
    **{f"agg_{name}": agg_by({name: NUMBERS}) for name in ("sum", "abs_sum", "avg", "var", "std")},
    **{
        f"agg_{name}": agg_by({name: ORDERED}, by=("Sym", "Id"))
        for name in ("min", "max", "first", "last", "count_distinct", "distinct", "unique", "group")
    },
    "weighted_avg": agg_by(step("weighted_avg", wcol="Qty", cols=["Size", "Price", "Odd"])),
    "weighted_sum": grouped(
        LONG_QTY, *agg_by(step("weighted_sum", wcol="Qty", cols=["Size", "Price", "Odd"])).steps
    ),
    **{
        name: agg_by(step(name, order_by=["Flag", "Odd"], cols=["Id", "Note"]))
        for name in ("sorted_first", "sorted_last")
    },
    "counts": agg_by(
        {"count": "N"}, step("count_where", col="Low", filters=["Price < 4", "Qty > 0"])
    ),
    "median": agg_by({"median": [*NUMBERS, "Note", "Time"]}),
    "median_element": agg_by(step("median", cols=NUMBERS, average_evenly_divided=False)),
    "pct": agg_by(step("pct", percentile=0.3, cols=[*NUMBERS, "Note"])),
    "pct_averaged": agg_by(step("pct", percentile=0.75, cols=NUMBERS, average_evenly_divided=True)),
    "count_nulls": agg_by(step("count_distinct", cols=ORDERED, count_nulls=True)),
    "distinct_nulls": agg_by(step("distinct", cols=ORDERED, include_nulls=True)),
    "unique_nulls": agg_by(step("unique", cols=ORDERED, include_nulls=True), by=("Sym", "Id")),
    "unique_sentinel": agg_by(step("unique", cols="Note", non_unique_sentinel="many"), by=("Id",)),
    "formula": agg_by({"formula": "Out = sum(Size) + max(Price)"}),
    "formula_param": agg_by(
        step("formula", formula="avg(each)", formula_param="each", cols=["Size", "Odd"])
    ),
    "vector_functions": grouped(
        {"group_by": "Sym"},
        {"view": ["Sym", "A = median(Price)", "B = count(Odd)", "C = len(Id)", "D = Size[1]"]},
    ),
    "nan_keys": agg_by({"count": "N"}, by=("Odd", "Flag")),
    "no_keys": agg_by({"sum": "Size"}, {"last": "Note"}, by=()),
    "preserve_empty": case(
        step(
            "agg_by",
            aggs=[{"count": "N"}, {"sum": "Size"}, {"min": "Price"}, {"median": "Qty"}],
            by="Id",
            preserve_empty=True,
        )
    ),
    "initial_groups": case(
        step(
            "agg_by",
            aggs=[{"count": "N"}, {"avg": "Size"}, {"count_distinct": "Note"}],
            by="Id",
            preserve_empty=True,
            initial_groups="ids",
        )
    ),
    **{
        f"{name}_by": grouped(ONLY_NUMBERS, {f"{name}_by": "Sym"})
        for name in ("sum", "abs_sum", "avg", "var", "std", "median", "min", "max", "first", "last")
    },
    **{
        name: grouped(ONLY_NUMBERS, LONG_QTY, step(name, wcol="Size", by="Sym"))
        for name in ("weighted_sum_by", "weighted_avg_by")
    },
    "agg_all_by": grouped(step("agg_all_by", agg=[step("max")], by="Sym")),
    "count_by": grouped(step("count_by", col="N", by="Sym")),
    "select_distinct": grouped({"select_distinct": ["Sym", "Odd"]}, by=("Sym", "Odd")),
    "head_by": grouped(step("head_by", num_rows=2, by="Sym")),
    "tail_by": grouped(step("tail_by", num_rows=2, by="Sym")),
    "ungroup": grouped({"group_by": "Sym"}, step("ungroup")),
    "ungroup_padded": grouped(
        step("agg_by", aggs=[{"group": ["Size", "Price"]}], by="Sym"),
        {"update": "Price = Price.subVector(0, 1)"},
        step("ungroup", null_fill=True),
    ),
}

EXPONENTIAL = ("ema", "ems", "emmin", "emmax", "emstd")
ROLLING = {
    **{name: {"cols": NUMBERS} for name in ("sum", "prod", "avg", "std", "count")},
    # Deephaven's keep a NaN that has left the window, and miss one that is in it.
    **{name: {"cols": ["Qty", "Size", "Price"]} for name in ("min", "max")},
    "group": {"cols": ["Price", "Note"]},
    "wavg": {"wcol": "Qty", "cols": ["Size", "Price", "Odd"]},
    "count_where": {"col": "Low", "filters": "Price < 4"},
}
CONTROLS = {"skip": ("skip", "skip"), "reset": ("reset", "reset"), "poison": ("skip", "poison")}
FIRST_IS_NUMBER = {"update": ["Sym = `A`", "Odd = ii == 0 ? 1.0 : Odd"]}
TICKS = {"back": (3, 0), "around": (2, 2), "ahead": (-1, 3)}
TIMES = {"back": ("PT1S", "PT0S"), "around": ("PT0.5S", "PT0.75S")}


def control(label):
    return dict(zip(("on_null", "on_nan"), CONTROLS[label], strict=True))


WINDOWS = {
    "cum_sum": update_by({"cum_sum": NUMBERS}),
    # A departure: an integer product that overflows is an error.
    "cum_prod": update_by({"cum_prod": ["Price", "Odd"]}),
    "cum_prod_integers": update_by({"cum_prod": ["Qty", "Size"]}, by=("Id",)),
    # A departure: NaN spreads, so these leave out the column that has it.
    "cum_min": update_by({"cum_min": ["Qty", "Size", "Price", "Time"]}),
    "cum_max": update_by({"cum_max": ["Qty", "Size", "Price", "Time"]}),
    "cum_count_where": update_by(step("cum_count_where", col="Low", filters="Price < 4")),
    "forward_fill": update_by({"forward_fill": ORDERED}, by=()),
    **{
        f"delta_{first}": update_by(
            step("delta", cols=[*NUMBERS, "Time"], delta_control=f"{first}_dominates")
        )
        for first in ("null", "value", "zero")
    },
    **{
        f"{name}_tick_{label}": update_by(
            step(f"{name}_tick", decay_ticks=3, cols=NUMBERS, op_control=control(label))
        )
        for name in EXPONENTIAL
        for label in CONTROLS
    },
    **{
        f"{name}_time_{label}": case(
            # Deephaven fails if the first value of a group poisons it.
            *([FIRST_IS_NUMBER] if label == "poison" else []),
            *update_by(
                step(
                    f"{name}_time",
                    ts_col="Time",
                    decay_time="PT1S",
                    cols=NUMBERS,
                    op_control=control(label),
                )
            ).steps,
            needs_appends=True,
        )
        for name in EXPONENTIAL
        for label in CONTROLS
    },
    **{
        f"{name}_tick_{label}": update_by(
            step(f"rolling_{name}_tick", rev_ticks=rev, fwd_ticks=fwd, **arguments)
        )
        for name, arguments in ROLLING.items()
        for label, (rev, fwd) in TICKS.items()
    },
    **{
        f"{name}_time_{label}": case(
            {"sort": "Time"},
            *update_by(
                step(f"rolling_{name}_time", ts_col="Time", rev_time=rev, fwd_time=fwd, **arguments)
            ).steps,
        )
        for name, arguments in ROLLING.items()
        for label, (rev, fwd) in TIMES.items()
    },
}
# A departure: after an infinity, the two differ in whether the deviation is NaN, infinite or zero.
FINITE = {"update": "Odd = abs(Odd) > 100 ? NULL_DOUBLE : Odd"}
WINDOWS |= {
    name: replace(each, steps=[FINITE, *each.steps])
    for name, each in WINDOWS.items()
    if name.startswith("emstd")
}

TAKEN = ["Other = Id", "Bid = Price"]
JOINS = {
    "natural_join": case(step("natural_join", table="latest", on="Id", joins="Bid = Price")),
    **{
        kind: case(step("natural_join", table="right", on=["Sym", "Odd"], joins=TAKEN, type=kind))
        for kind in ("first_match", "last_match")
    },
    "exact_join": case(
        step("where_in", filter_table="latest", cols="Id"),
        step("exact_join", table="latest", on="Id", joins="Bid = Price"),
    ),
    "join": case(step("join", table="right", on=["Sym", "Flag"], joins=TAKEN)),
    "cross_join": case({"head": 4}, step("join", table="right", joins=TAKEN)),
    **{
        name: case(step(name, r_table="right", on=["Sym", "Qty"], joins=TAKEN))
        for name in ("left_outer_join", "full_outer_join")
    },
    **{
        name: case(step(name, filter_table="right", cols=["Sym", "Odd = Price"]))
        for name in ("where_in", "where_not_in")
    },
    **{
        f"{name}_{number}": case(step(name, table="right", on=on, joins=TAKEN))
        for name, strict in (("aj", ">"), ("raj", "<"))
        for number, on in enumerate(
            (["Sym", "Time"], ["Odd"], ["Sym", f"Size {strict} Size"], ["Note"])
        )
    },
    # Deephaven matches an equal string if it arrives later.
    **{
        f"{name}_strings": case(
            step(name, table="right", on=on, joins=TAKEN), needs_static_right=True
        )
        for name, on in (("aj", "Note > Note"), ("raj", "Note < Note"))
    },
    # Deephaven's differs once rows leave or shift, so here they are only added and modified.
    "snapshot_incremental": case(
        {"last_by": "Id"},
        step("snapshot_when", trigger_table="trigger", stamp_cols="Stamp", incremental=True),
        needs_appends=True,
        needs_ticks=(True, True),
    ),
    "merge": case(step("merge", tables=["right", "left"])),
    "merge_sorted": case(
        {"sort": "Time"}, step("merge_sorted", tables=["by_time"], order_by="Time")
    ),
    "merge_sorted_columns": case(
        step("sort", order_by=["Sym", "Odd"], order=["descending", "ascending"]),
        step(
            "merge_sorted",
            tables=["by_sym"],
            order_by=["Sym", "Odd"],
            order=["descending", "ascending"],
        ),
    ),
    **{
        f"snapshot_{label}": case(
            step("snapshot_when", trigger_table="trigger", stamp_cols="Stamp", **options),
            needs_ticks=(False, True),
        )
        for label, options in {
            "plain": {},
            "initial": {"initial": True},
            "history": {"history": True},
        }.items()
    },
}

PARENTS = [
    {"last_by": "Id"},
    {"sort": "Id"},
    {"view": ["Id", "Parent = Id < 3 ? NULL_LONG : (long)(Id / 3) - 1", "Price"]},
]
STRUCTURES = {
    "partition": grouped({"partition_by": "Sym"}, step("merge")),
    "transform": grouped(
        {"partition_by": "Sym"},
        {"transform": [{"where": "Qty > 0"}, {"sort": "Price"}, {"tail": 3}]},
        step("merge"),
    ),
    "tree": case(*PARENTS, step("tree", id_col="Id", parent_col="Parent")),
    "orphans": case(*PARENTS, step("tree", id_col="Id", parent_col="Parent", promote_orphans=True)),
    "rollup": grouped(
        step(
            "rollup",
            aggs=[{"sum": "Size"}, {"avg": "Price"}, {"count": "N"}, {"max": "Odd"}],
            by=["Sym", "Flag"],
        ),
        by=("Sym", "Flag", "__DEPTH__"),
    ),
    "keep_last": case(
        step("keep_last", ts_col="Time", duration="PT2.5S"), needs_ticks=(True, False)
    ),
    **{
        name: case(step("add_only_to_blink"), *steps, needs_appends=True, needs_ticks=(True, False))
        for name, steps in {
            "blink": [],
            "blink_kept": [{"where": "Qty > 0"}, step("blink_to_append_only")],
            "blink_unmarked": [step("remove_blink"), step("agg_by", aggs=[{"sum": "Size"}])],
            "blink_ring": [{"ring_table": 25}],
            "blink_sort": [{"sort": "Odd"}],
            "blink_tail": [{"tail": 25}],
            "blink_window": [step("keep_last", ts_col="Time", duration="PT2S")],
            "blink_update_by": update_by({"cum_sum": "Size"}, by=()).steps,
            "blink_aggregations": agg_by(
                {"sum": "Size"},
                {"median": "Price"},
                {"count_distinct": "Note"},
                {"first": "Time"},
                {"min": "Odd"},
                step("sorted_last", order_by="Qty", cols="Id"),
            ).steps,
        }.items()
    },
    "ring_table": case({"ring_table": 7}, needs_appends=True),
}

SUITES = {
    "rows": ROWS,
    "aggregations": AGGREGATIONS,
    "windows": WINDOWS,
    "joins": JOINS,
    "structures": STRUCTURES,
}
