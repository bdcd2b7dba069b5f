"""Tables that change: their sources, listeners and lifetimes."""

import queue

from deephaven import agg, input_table, ring_table, time_table
from deephaven import dtypes as dht
from deephaven import updateby as uby
from deephaven.liveness_scope import LivenessScope, liveness_scope
from deephaven.stream import blink_to_append_only
from deephaven.stream.table_publisher import table_publisher
from deephaven.table_listener import listen

from .samples import finish_cycle, listings, numbers, quotes, trades, when_it_has


def appended_rows():
    orders = input_table(col_defs={"Sym": dht.string, "Size": dht.int32})
    orders.add(trades().view(["Sym", "Size"]).head(2))
    orders.add(trades().view(["Sym", "Size"]).tail(1))
    finish_cycle(orders)
    return orders, orders.is_refreshing


def overwritten_keys():
    lots = input_table(init_table=listings(), key_cols="Sym")
    lots.add(listings().head(1).update("Lot = 1L"))
    finish_cycle(lots)
    return lots, lots.key_names, lots.value_names


def deleted_keys():
    lots = input_table(init_table=listings(), key_cols=["Sym"])
    lots.delete(listings().view("Sym").where("Sym = `MSFT`"))
    finish_cycle(lots)
    return lots


def added_without_waiting():
    source = input_table({"X": dht.int32})
    source.add_async(numbers(3))
    return when_it_has(3, source)


def live_totals():
    source = input_table(init_table=trades().head(3))
    totals = source.agg_by([agg.sum_("Size"), agg.last("Price")], "Sym").sort("Size")
    source.add(trades().tail(5))
    finish_cycle(source)
    return totals


def live_windows():
    source = input_table(init_table=trades().head(4))
    running = source.update_by(
        [uby.cum_sum("Volume = Size"), uby.ema_tick(2, "Ema = Price")], "Sym"
    )
    source.add(trades().tail(4))
    finish_cycle(source)
    return running


def late_quotes():
    feed = input_table(init_table=quotes().head(1))
    priced = trades().aj(feed, ["Sym", "Time"])
    feed.add(quotes().tail(5))
    finish_cycle(feed)
    return priced


def watch_list():
    watched = input_table(init_table=listings().view("Sym"), key_cols="Sym")
    shown = trades().where_in(watched, "Sym")
    watched.delete(listings().view("Sym").head(1))
    finish_cycle(watched)
    return shown


def snapshot_stays():
    source = input_table(init_table=numbers(2))
    before = source.snapshot()
    source.add(numbers(3))
    finish_cycle(source)
    return before, before.is_refreshing, source


def snapshot_on_a_trigger():
    source, trigger = input_table({"X": dht.int32}), input_table({"Round": dht.int32})
    sampled = source.snapshot_when(trigger, stamp_cols="Round")
    source.add(numbers(2))
    finish_cycle(source)
    trigger.add(numbers(1).view("Round = 1"))
    finish_cycle(trigger)
    source.add(numbers(5))
    finish_cycle(source)
    return sampled


def published_history():
    blink, publisher = table_publisher("numbers", {"X": dht.int32})
    history = blink_to_append_only(blink)
    publisher.add(numbers(2))
    publisher.add(numbers(3))
    return when_it_has(5, history), blink.is_blink


def published_totals():
    blink, publisher = table_publisher(
        name="fills", col_defs={"Sym": dht.string, "Size": dht.int32}
    )
    totals = blink.sum_by("Sym")
    publisher.add(trades().view(["Sym", "Size"]))
    return when_it_has(3, totals)


def latest_published_rows():
    blink, publisher = table_publisher("numbers", {"X": dht.int32})
    latest = ring_table(blink, capacity=3)
    publisher.add(numbers(8))
    return when_it_has(3, latest)


def timer():
    ticks = time_table("PT0.05S").update("Gap = Timestamp - Timestamp_[ii - 1]")
    return when_it_has(3, ticks.head(3)).view("Gap")


def listener():
    source = input_table({"X": dht.int32})
    seen = queue.Queue()
    handle = listen(source, lambda update, is_replay: seen.put(update.added()["X"].tolist()))
    source.add(numbers(3))
    added = seen.get(timeout=10)
    handle.stop()
    return added


def listener_of_changes():
    lots = input_table(init_table=listings(), key_cols="Sym")
    lots.add(listings())
    finish_cycle(lots)
    seen = queue.Queue()

    def on_update(update, is_replay):
        seen.put(
            [update.modified_prev("Lot")["Lot"].tolist(), update.modified("Lot")["Lot"].tolist()]
        )

    handle = listen(lots, on_update)
    lots.add(listings().tail(1).update("Lot = Lot * 2"))
    change = seen.get(timeout=10)
    handle.stop()
    return change


def preserved_from_a_block():
    source = input_table(init_table=trades().head(2))
    with liveness_scope() as scope:
        latest = source.where("Size > 50").last_by("Sym")
        scope.preserve(latest)
    source.add(trades().tail(6))
    finish_cycle(source)
    return latest


def scope_as_a_decorator():
    source = input_table(init_table=trades().head(1))
    source.add(trades().tail(7))
    finish_cycle(source)

    @liveness_scope()
    def buys():
        return source.where("Side = `buy`").snapshot()

    return buys()


def scope_released_later():
    source = input_table({"X": dht.int32})
    scope = LivenessScope()
    with scope.open():
        total = source.sum_by()
    source.add(numbers(5))
    finish_cycle(source)
    result = total.snapshot()
    scope.release()
    return result
