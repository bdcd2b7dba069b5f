import com.fasterxml.jackson.databind.JsonNode;
import io.deephaven.engine.table.Table;
import java.util.stream.StreamSupport;

/** Runs the steps of a query file on a Deephaven table. */
final class Steps {
  static Table apply(Table table, JsonNode steps) {
    for (JsonNode step : steps) {
      String name = step.fieldNames().next();
      table = apply(table, name, step.get(name));
    }
    return table;
  }

  static String[] strings(JsonNode list) {
    return StreamSupport.stream(list.spliterator(), false)
        .map(JsonNode::asText)
        .toArray(String[] ::new);
  }

  private static Table apply(Table table, String name, JsonNode arguments) {
    return switch (name) {
      case "where" -> table.where(strings(arguments.get("filters")));
      case "update" -> table.update(strings(arguments.get("formulas")));
      case "update_view" -> table.updateView(strings(arguments.get("formulas")));
      case "view" -> table.view(strings(arguments.get("formulas")));
      case "drop_columns" -> table.dropColumns(strings(arguments.get("cols")));
      case "sum_by" -> table.sumBy(strings(arguments.get("by")));
      case "min_by" -> table.minBy(strings(arguments.get("by")));
      case "last_by" -> table.lastBy(strings(arguments.get("by")));
      case "sort" -> table.sort(strings(arguments.get("order_by")));
      case "head" -> table.head(arguments.get("num_rows").asLong());
      default -> throw new IllegalArgumentException("Steps.java lacks the step '" + name + "'");
    };
  }
}
