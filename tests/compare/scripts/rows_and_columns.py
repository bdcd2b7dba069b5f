"""Choosing and arranging rows and columns."""

from deephaven import SortDirection, merge, merge_sorted
from deephaven.filters import Filter, PatternMode, and_, is_not_null, is_null, not_, or_, pattern

from .samples import listings, numbers, people, readings, trades


def several_filters():
    return trades().where(["Side = `buy`", "Size > 75 || Price > 400"])


def matches():
    return trades().where("Size in 50, 75"), trades().where("Sym icase not in `aapl`, `ibm`")


def any_of_the_filters():
    return trades().where_one_of(["Sym = `IBM`", "Size >= 200"])


def combined_filters():
    small_buys = and_([Filter.from_("Size < 100"), Filter.from_("Side = `buy`")])
    return trades().where(or_([small_buys, not_(Filter.from_("Price > 170.6"))]))


def null_filters():
    return readings().where(is_null("Temp")), readings().where(is_not_null("Note"))


def pattern_filters():
    return people().where(pattern(PatternMode.FIND, "Code", "00")), people().where(
        pattern(PatternMode.MATCHES, "Code", "NY.*", invert_pattern=True)
    )


def no_row_passes():
    return trades().where("Price < 0")


def every_third_row():
    return trades().where("ii % 3 == 0")


def rows_in_another_table():
    return trades().where_in(listings(), "Sym"), trades().where_not_in(listings(), cols=["Sym"])


def selected_columns():
    return trades().select(["Ticker = Sym", "Price", "Lots = Size / 100"]), trades().select()


def computed_on_demand():
    return trades().update_view("Value = Price * Size").lazy_update("Lower = Sym.toLowerCase()")


def dropped_and_renamed():
    return trades().drop_columns(["Time", "Side"]).rename_columns(["Ticker = Sym", "Qty = Size"])


def moved_columns():
    return trades().move_columns_up("Price").move_columns_down(["Time"]).move_columns(1, "Size")


def sorted_both_ways():
    return trades().sort(
        ["Sym", "Price"], order=[SortDirection.ASCENDING, SortDirection.DESCENDING]
    )


def three_largest():
    return trades().sort_descending("Size").head(3)


def newest_first():
    return trades().tail(4).reverse()


def slices():
    return numbers().slice(2, 5), numbers().slice(-3, 0), numbers().slice(1, -7)


def fractions():
    return numbers().head_pct(0.25), numbers().tail_pct(0.5), numbers().slice_pct(0.2, 0.6)


def flattened():
    return numbers().where("X % 2 == 1").flatten().update("Key = k")


def stacked():
    return merge([trades().tail(2), trades().head(2)])


def interleaved():
    return merge_sorted([trades().where("Side = `buy`"), trades().where("Side = `sell`")], "Time")


def described():
    table = trades()
    return (
        table.size,
        table.is_refreshing,
        table.column_names,
        [c.name for c in table.columns],
        table.meta_table.view("Name"),
        table.has_columns(["Sym", "Bid"]),
    )


def rows_in_a_loop():
    table = trades()
    volume = sum(row["Size"] for row in table.iter_dict())
    return volume, [(row.Sym, row.Price) for row in table.iter_tuple(cols=["Sym", "Price"])]
