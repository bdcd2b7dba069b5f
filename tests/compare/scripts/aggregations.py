"""Aggregations and their shorthands."""

from deephaven import agg

from .samples import listings, readings, trades


def bars():
    candle = [
        agg.first("Open = Price"),
        agg.max_("High = Price"),
        agg.min_("Low = Price"),
        agg.last("Close = Price"),
        agg.sum_("Volume = Size"),
    ]
    return trades().update("Bar = lowerBin(Time, 2 * MINUTE)").agg_by(candle, by=["Sym", "Bar"])


def grand_total():
    return trades().agg_by([agg.sum_("Size"), agg.count_("Trades")])


def moments():
    return trades().agg_by(
        [agg.avg(["Price", "Size"]), agg.var("Var = Price"), agg.std("Std = Price")], "Sym"
    )


def weighted():
    return trades().agg_by(
        [
            agg.weighted_avg(wcol="Size", cols="Vwap = Price"),
            agg.weighted_sum("Size", "Value = Price"),
        ],
        "Sym",
    )


def percentiles():
    return trades().agg_by(
        [
            agg.median("Median = Size"),
            agg.pct(0.9, "P90 = Price"),
            agg.pct(percentile=0.5, cols="P50 = Size", average_evenly_divided=True),
        ],
        "Side",
    )


def conditional_counts():
    return trades().agg_by(
        [
            agg.count_where("Buys", "Side = `buy`"),
            agg.count_where("BigBuys", ["Side = `buy`", "Size > 100"]),
        ],
        "Sym",
    )


def distinct_counts():
    return readings().agg_by(
        [
            agg.count_distinct("Notes = Note"),
            agg.count_distinct("WithNull = Note", count_nulls=True),
        ],
        "Sensor",
    )


def only_value():
    return trades().agg_by(
        [agg.unique("Size"), agg.unique("Side", non_unique_sentinel="mixed")], "Sym"
    )


def cheapest_and_dearest():
    return trades().agg_by(
        [agg.sorted_first("Price", "Cheapest = Time"), agg.sorted_last("Price", "Dearest = Time")],
        "Sym",
    )


def collected():
    return trades().agg_by([agg.group("Prices = Price"), agg.abs_sum("Size")], "Sym")


def formula():
    return trades().agg_by(agg.formula("Range = max(Price) - min(Price)"), "Sym")


def formula_for_each_column():
    return trades().agg_by(
        agg.formula("last(each) - first(each)", formula_param="each", cols=["Price", "Size"]), "Sym"
    )


def nulls_are_skipped():
    return readings().agg_by([agg.sum_("Level"), agg.min_("Temp"), agg.last("Note")], "Sensor")


def groups_known_in_advance():
    return trades().agg_by(
        agg.count_("N"), "Sym", preserve_empty=True, initial_groups=listings().view("Sym")
    )


def all_columns():
    return trades().agg_all_by(agg.max_(), by="Side")


def sums_and_means():
    table = trades().view(["Sym", "Price", "Size"])
    return table.sum_by("Sym"), table.abs_sum_by("Sym"), table.avg_by("Sym"), table.median_by("Sym")


def dispersion():
    table = trades().view(["Side", "Price"])
    return table.std_by("Side"), table.var_by("Side"), table.min_by("Side"), table.max_by("Side")


def weighted_shorthands():
    table = trades().view(["Sym", "Price", "Size"])
    return table.weighted_avg_by("Size", "Sym"), table.weighted_sum_by(wcol="Size", by="Sym")


def first_and_latest():
    return trades().first_by("Sym"), trades().last_by(["Sym", "Side"]), trades().last_by()


def top_two_of_each():
    return trades().sort_descending("Size").head_by(2, "Sym"), trades().tail_by(1, by="Side")


def distinct_rows():
    return trades().select_distinct(["Sym", "Side"]), trades().select_distinct("Big = Size > 99")
