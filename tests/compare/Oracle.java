import com.fasterxml.jackson.databind.JsonNode;
import io.deephaven.engine.liveness.LivenessScopeStack;
import io.deephaven.engine.table.ColumnSource;
import io.deephaven.engine.table.Table;
import io.deephaven.engine.table.hierarchical.HierarchicalTable;
import io.deephaven.engine.table.impl.BlinkTableTools;
import io.deephaven.engine.util.TableTools;
import io.deephaven.parquet.table.ParquetTools;
import io.deephaven.stream.TablePublisher;
import io.deephaven.time.DateTimeUtils;
import io.deephaven.util.SafeCloseable;
import io.deephaven.util.type.TypeUtils;
import io.deephaven.vector.Vector;
import java.lang.reflect.Array;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * Runs a query file's `tables` on Deephaven, with a cycle at each of `times`, in nanoseconds. A
 * table must follow those that it reads. The reply has, for each cycle, every table's columns or
 * its error.
 */
public final class Oracle extends Engine {
  private final List<LongConsumer> feeds = new ArrayList<>();

  public static void main(String[] arguments) { new Oracle().run(arguments, Map.of()); }

  @Override
  Map<String, Object> serve(JsonNode request) {
    feeds.clear();
    try (SafeCloseable scope = LivenessScopeStack.open()) {
      var results = eventDriven.exclusiveLock().computeLocked(() -> build(request.get("tables")));
      List<Object> cycles = new ArrayList<>();
      for (JsonNode time : request.get("times")) {
        feeds.forEach(feed -> feed.accept(time.asLong()));
        eventDriven.requestRefresh();
        Map<String, Object> cycle = new HashMap<>();
        results.forEach((name, result) -> cycle.put(name, describe(result)));
        cycles.add(cycle);
      }
      return Map.of("cycles", cycles);
    }
  }

  private Map<String, Object> build(JsonNode tables) {
    Steps steps = new Steps(new HashMap<>());
    steps.tables().put(Steps.CLOCK, clock());
    Map<String, Object> results = new HashMap<>();
    tables.properties().forEach(entry -> {
      JsonNode plan = entry.getValue();
      Object result;
      try {
        result = steps.apply(source(plan, steps), plan.path("steps"));
      } catch (RuntimeException error) {
        error.printStackTrace();
        result = error.toString();
      }
      if (result instanceof Table table) {
        steps.tables().put(entry.getKey(), table);
      }
      results.put(entry.getKey(),
                  result instanceof HierarchicalTable<?> nodes ? new Hierarchy(nodes) : result);
    });
    return results;
  }

  private Table source(JsonNode plan, Steps steps) {
    if (plan.has("from")) {
      return steps.tables().get(plan.get("from").asText());
    }
    Call call = Call.of(plan);
    Table rows = ParquetTools.readTable(call.text("file")).select();
    return call.name().equals("replay") ? replay(rows, call) : rows;
  }

  private Table clock() {
    var like = TableTools.newTable(TableTools.instantCol("Now")).getDefinition();
    TablePublisher publisher = TablePublisher.of("clock", like, null, null);
    feeds.add(now -> {
      Instant instant = DateTimeUtils.epochNanosToInstant(now);
      publisher.add(TableTools.newTable(TableTools.instantCol("Now", instant)));
    });
    return publisher.table().lastBy();
  }

  /** Deephaven's replayer follows the wall clock, so a publisher takes its place. */
  private Table replay(Table rows, Call call) {
    TablePublisher publisher = TablePublisher.of("replay", rows.getDefinition(), null, null);
    List<Object> times = cells(rows, call.text("time"));
    int[] sent = {0};
    feeds.add(now -> {
      int begin = sent[0];
      while (sent[0] < times.size() && (Long)times.get(sent[0]) <= now) {
        ++sent[0];
      }
      publisher.add(rows.slice(begin, sent[0]));
    });
    Table blink = publisher.table();
    return call.flag("blink") ? blink : BlinkTableTools.blinkToAppendOnly(blink);
  }

  private static Object describe(Object result) {
    if (result instanceof String error) {
      return error;
    }
    try {
      Table table = result instanceof Hierarchy hierarchy ? hierarchy.nodes() : (Table)result;
      if (table.isFailed()) {
        return "it failed";
      }
      Map<String, Object> columns = new LinkedHashMap<>();
      table.getColumnSourceMap().forEach((name, source) -> {
        columns.put(name,
                    Map.of("type", source.getType().getSimpleName(), "cells", cells(table, name)));
      });
      return columns;
    } catch (RuntimeException error) {
      error.printStackTrace();
      return error.toString();
    }
  }

  private static List<Object> cells(Table table, String column) {
    ColumnSource<?> source = table.getColumnSource(column);
    List<Object> cells = new ArrayList<>();
    table.getRowSet().forAllRowKeys(key -> cells.add(plain(source.get(key))));
    return cells;
  }

  /** As JSON can hold it. */
  private static Object plain(Object cell) {
    if (cell instanceof Vector<?> vector) {
      Object array = vector.toArray();
      Class<?> type = array.getClass().getComponentType();
      return IntStream.range(0, Array.getLength(array))
          .mapToObj(
              i -> plain(TypeUtils.getTypeBoxer((Class<Object>)type).get(Array.get(array, i))))
          .toList();
    }
    if (cell instanceof Double real && !Double.isFinite(real)) {
      return Map.of("double", real.toString());
    }
    return cell instanceof Instant instant ? (Object)DateTimeUtils.epochNanos(instant) : cell;
  }
}
