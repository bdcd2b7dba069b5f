import static io.deephaven.api.updateby.UpdateByOperation.*;

import io.deephaven.api.updateby.BadDataBehavior;
import io.deephaven.api.updateby.DeltaControl;
import io.deephaven.api.updateby.OperationControl;
import io.deephaven.api.updateby.UpdateByOperation;
import java.time.Duration;
import java.util.List;

/** The update_by functions of a query file, as Deephaven's. */
final class Windows {
  static List<UpdateByOperation> of(Call step) {
    return Call.all(step.first("ops")).stream().map(Windows::one).toList();
  }

  private static UpdateByOperation one(Call call) {
    String[] cols = call.firstStrings("cols");
    String[] filters = call.strings("filters");
    String col = call.text("col");
    String time = call.text("ts_col");
    double decayTicks = call.get("decay_ticks").asDouble();
    long revTicks = call.get("rev_ticks").asLong();
    long fwdTicks = call.get("fwd_ticks").asLong();
    Duration decayTime = call.duration("decay_time");
    Duration revTime = call.duration("rev_time");
    Duration fwdTime = call.duration("fwd_time");
    OperationControl control = OperationControl.builder()
                                   .onNullValue(behavior(call, "on_null"))
                                   .onNanValue(behavior(call, "on_nan"))
                                   .build();
    return switch (call.name()) {
      case "cum_sum" -> CumSum(cols);
      case "cum_prod" -> CumProd(cols);
      case "cum_min" -> CumMin(cols);
      case "cum_max" -> CumMax(cols);
      case "forward_fill" -> Fill(cols);
      case "cum_count_where" -> CumCountWhere(col, filters);
      case "delta" -> Delta(deltaControl(call), cols);
      case "ema_tick" -> Ema(control, decayTicks, cols);
      case "ema_time" -> Ema(control, time, decayTime, cols);
      case "ems_tick" -> Ems(control, decayTicks, cols);
      case "ems_time" -> Ems(control, time, decayTime, cols);
      case "emmin_tick" -> EmMin(control, decayTicks, cols);
      case "emmin_time" -> EmMin(control, time, decayTime, cols);
      case "emmax_tick" -> EmMax(control, decayTicks, cols);
      case "emmax_time" -> EmMax(control, time, decayTime, cols);
      case "emstd_tick" -> EmStd(control, decayTicks, cols);
      case "emstd_time" -> EmStd(control, time, decayTime, cols);
      case "rolling_sum_tick" -> RollingSum(revTicks, fwdTicks, cols);
      case "rolling_sum_time" -> RollingSum(time, revTime, fwdTime, cols);
      case "rolling_prod_tick" -> RollingProduct(revTicks, fwdTicks, cols);
      case "rolling_prod_time" -> RollingProduct(time, revTime, fwdTime, cols);
      case "rolling_avg_tick" -> RollingAvg(revTicks, fwdTicks, cols);
      case "rolling_avg_time" -> RollingAvg(time, revTime, fwdTime, cols);
      case "rolling_std_tick" -> RollingStd(revTicks, fwdTicks, cols);
      case "rolling_std_time" -> RollingStd(time, revTime, fwdTime, cols);
      case "rolling_min_tick" -> RollingMin(revTicks, fwdTicks, cols);
      case "rolling_min_time" -> RollingMin(time, revTime, fwdTime, cols);
      case "rolling_max_tick" -> RollingMax(revTicks, fwdTicks, cols);
      case "rolling_max_time" -> RollingMax(time, revTime, fwdTime, cols);
      case "rolling_count_tick" -> RollingCount(revTicks, fwdTicks, cols);
      case "rolling_count_time" -> RollingCount(time, revTime, fwdTime, cols);
      case "rolling_group_tick" -> RollingGroup(revTicks, fwdTicks, cols);
      case "rolling_group_time" -> RollingGroup(time, revTime, fwdTime, cols);
      case "rolling_wavg_tick" -> RollingWAvg(revTicks, fwdTicks, call.text("wcol"), cols);
      case "rolling_wavg_time" -> RollingWAvg(time, revTime, fwdTime, call.text("wcol"), cols);
      case "rolling_count_where_tick" -> RollingCountWhere(revTicks, fwdTicks, col, filters);
      case "rolling_count_where_time" -> RollingCountWhere(time, revTime, fwdTime, col, filters);
      default -> throw call.unknown();
    };
  }

  private static BadDataBehavior behavior(Call call, String event) {
    return BadDataBehavior.valueOf(Call.constant(call.get("op_control").path(event), "skip"));
  }

  private static DeltaControl deltaControl(Call call) {
    return switch (call.text("delta_control")) {
      case "value_dominates" -> DeltaControl.VALUE_DOMINATES;
      case "zero_dominates" -> DeltaControl.ZERO_DOMINATES;
      default -> DeltaControl.NULL_DOMINATES;
    };
  }
}
