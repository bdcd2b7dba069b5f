"""Joins, partitions and indexes."""

from deephaven import agg
from deephaven.experimental.data_index import data_index, has_data_index
from deephaven.experimental.outer_joins import full_outer_join, left_outer_join
from deephaven.table import NaturalJoinType

from .samples import listings, numbers, quotes, readings, trades


def reference_data():
    return trades().natural_join(listings(), on="Sym")


def differently_named_keys():
    return trades().natural_join(
        listings().rename_columns("Ticker = Sym"), on="Sym = Ticker", joins="Industry = Sector"
    )


def last_of_several_matches():
    return listings().natural_join(quotes(), "Sym", ["Bid", "Ask"], type=NaturalJoinType.LAST_MATCH)


def against_own_average():
    table = trades()
    means = table.agg_by(agg.avg("Mean = Price"), ["Sym", "Side"])
    return table.exact_join(means, ["Sym", "Side"]).update("Edge = Price - Mean")


def one_row_for_all():
    return trades().natural_join(trades().view("Total = Size").sum_by(), on=[])


def null_keys():
    return readings().natural_join(readings().count_by("N", "Note"), "Note")


def every_match():
    return listings().join(trades(), on="Sym", joins=["Price", "Size"])


def every_pair():
    return numbers(3).join(numbers(3).view("Y = X")).where("X < Y")


def left_outer():
    return left_outer_join(listings(), trades(), on="Sym", joins="Price")


def full_outer():
    return full_outer_join(l_table=listings(), r_table=quotes(), on="Sym")


def prevailing_quote():
    return (
        trades()
        .aj(quotes(), on=["Sym", "Time"], joins=["Bid", "Ask", "Quoted = Time"])
        .update("Slip = Price - (Bid + Ask) / 2")
    )


def strictly_earlier_quote():
    return trades().aj(quotes(), ["Sym", "Time > Time"])


def next_quote():
    return trades().raj(quotes(), ["Sym", "Time"], "NextBid = Bid")


def price_tiers():
    return trades().aj(numbers(3).view(["From = X * 100", "Tier = X + 1"]), "Size >= From")


def partition_keys():
    parts = trades().partition_by(["Sym", "Side"])
    return parts.keys(), parts.key_columns


def one_partition():
    parts = trades().partition_by("Sym")
    return parts.get_constituent(["IBM"]), parts.get_constituent(["NVDA"]) is None


def partitions_without_keys():
    return tuple(trades().partition_by("Side", drop_keys=True).constituent_tables)


def partitions_merged():
    return trades().partition_by("Sym").merge()


def partitions_transformed():
    return trades().partition_by("Sym").transform(lambda one: one.sort("Price").head(2)).merge()


def indexed_table():
    table = trades()
    index = data_index(table, ["Sym"])
    return has_data_index(table, ["Sym"]), index.table.view("Sym"), table.where("Sym = `IBM`")
