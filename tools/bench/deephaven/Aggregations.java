import io.deephaven.api.agg.Aggregation;
import io.deephaven.api.agg.spec.AggSpec;
import io.deephaven.api.agg.spec.AggSpecUnique;
import java.util.List;

/** The aggregations of a query file, as Deephaven's. */
final class Aggregations {
  static List<Aggregation> of(Call step) {
    return Call.all(step.first("aggs")).stream().map(Aggregations::one).toList();
  }

  private static Aggregation one(Call call) {
    if (call.name().equals("formula") && call.get("formula_param").isMissingNode()) {
      return Aggregation.AggFormula(call.first("formula").asText());
    }
    return switch (call.name()) {
      case "count" -> Aggregation.AggCount(call.first("col").asText());
      case "count_where" -> Aggregation.AggCountWhere(call.text("col"), call.strings("filters"));
      default -> Aggregation.of(spec(call), call.firstStrings("cols"));
    };
  }

  static AggSpec spec(Call call) {
    var sentinel = call.get("non_unique_sentinel");
    var averages = call.get("average_evenly_divided");
    return switch (call.name()) {
      case "sum" -> AggSpec.sum();
      case "abs_sum" -> AggSpec.absSum();
      case "avg" -> AggSpec.avg();
      case "var" -> AggSpec.var();
      case "std" -> AggSpec.std();
      case "min" -> AggSpec.min();
      case "max" -> AggSpec.max();
      case "first" -> AggSpec.first();
      case "last" -> AggSpec.last();
      case "group" -> AggSpec.group();
      case "weighted_sum" -> AggSpec.wsum(call.text("wcol"));
      case "weighted_avg" -> AggSpec.wavg(call.text("wcol"));
      case "median" -> AggSpec.median(averages.asBoolean(true));
      case "pct" -> AggSpec.percentile(call.get("percentile").asDouble(), averages.asBoolean());
      case "count_distinct" -> AggSpec.countDistinct(call.flag("count_nulls"));
      case "distinct" -> AggSpec.distinct(call.flag("include_nulls"));
      case "unique" ->
        sentinel.isTextual() ? AggSpec.unique(call.flag("include_nulls"), sentinel.asText())
                             : AggSpecUnique.of(call.flag("include_nulls"), null);
      case "sorted_first" -> AggSpec.sortedFirst(call.strings("order_by"));
      case "sorted_last" -> AggSpec.sortedLast(call.strings("order_by"));
      case "formula" -> AggSpec.formula(call.text("formula"), call.text("formula_param"));
      default -> throw call.unknown();
    };
  }
}
