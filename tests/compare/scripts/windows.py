"""Running, exponential and rolling values."""

from deephaven import updateby as uby

from .samples import numbers, readings, trades


def running_volume():
    return trades().update_by(uby.cum_sum("Volume = Size"), by="Sym")


def drawdown():
    return (
        trades()
        .update_by([uby.cum_max("Peak = Price"), uby.cum_min("Low = Price")], "Sym")
        .update("Drawdown = Price / Peak - 1")
    )


def compounding():
    return numbers(5).update("Rate = 1 + X / 100").update_by(uby.cum_prod("Growth = Rate"))


def running_count():
    return trades().update_by(uby.cum_count_where("Buys", "Side = `buy`"))


def gaps_filled():
    return readings().update_by(uby.forward_fill(["Temp", "Note"]), by="Sensor")


def differences():
    return trades().update_by(
        [uby.delta("Move = Price"), uby.delta("Step = Size", uby.DeltaControl.ZERO_DOMINATES)],
        "Sym",
    )


def fast_and_slow_averages():
    return trades().update_by(
        [uby.ema_tick(2, "Fast = Price"), uby.ema_tick(decay_ticks=5, cols="Slow = Price")], "Sym"
    )


def decay_by_time():
    return trades().update_by(
        [
            uby.ema_time("Time", "PT1M", "Ema = Price"),
            uby.ems_time("Time", 30 * 10**9, "Flow = Size"),
        ],
        "Sym",
    )


def decayed_extremes():
    return trades().update_by(
        [
            uby.emmax_tick(3, "High = Size"),
            uby.emmin_tick(3, "Low = Size"),
            uby.emstd_tick(3, "Std = Size"),
        ]
    )


def restart_at_nulls():
    control = uby.OperationControl(on_null=uby.BadDataBehavior.RESET)
    return readings().update_by(uby.ema_tick(2, "Smooth = Temp", op_control=control))


def moving_average():
    return trades().update_by(uby.rolling_avg_tick("Mean = Price", rev_ticks=3), "Sym")


def centred_window():
    return numbers().update_by(
        [
            uby.rolling_sum_tick("Sum = X", rev_ticks=2, fwd_ticks=1),
            uby.rolling_prod_tick("Product = X", 2, 1),
        ]
    )


def bands():
    ops = [uby.rolling_avg_tick("Mean = Size", 4), uby.rolling_std_tick("Std = Size", 4)]
    return trades().update_by(ops).update(["Upper = Mean + 2 * Std", "Lower = Mean - 2 * Std"])


def recent_extremes():
    return trades().update_by(
        [
            uby.rolling_max_time("Time", "High = Price", "PT2M"),
            uby.rolling_min_time("Time", "Low = Price", rev_time="PT2M"),
        ],
        "Sym",
    )


def rolling_vwap():
    return trades().update_by(
        uby.rolling_wavg_time("Time", wcol="Size", cols="Vwap = Price", rev_time="PT3M"), "Sym"
    )


def activity():
    return trades().update_by(
        [
            uby.rolling_count_time("Time", "Near = Size", "PT30S", "PT30S"),
            uby.rolling_count_where_tick("Sells", "Side = `sell`", rev_ticks=3),
        ]
    )


def window_as_a_vector():
    return (
        trades()
        .update_by(uby.rolling_group_tick("Recent = Size", 3))
        .update("Median = median(Recent)")
    )
