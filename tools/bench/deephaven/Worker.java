import com.fasterxml.jackson.databind.JsonNode;
import io.deephaven.engine.liveness.LivenessScopeStack;
import io.deephaven.engine.table.Table;
import io.deephaven.engine.updategraph.UpdateGraph;
import io.deephaven.parquet.table.ParquetTools;
import io.deephaven.util.SafeCloseable;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The worker for Deephaven. See protocol.py. */
public final class Worker extends Engine {
  // The event-driven graph runs on the caller's thread. The periodic one can split a large cycle.
  private static final Map<String, List<String>> FORMS =
      Map.ofEntries(Map.entry("static", List.of("arrays", "dictionaries")),
                    Map.entry("append_only", List.of("publisher", "publisher, periodic")),
                    Map.entry("keyed", List.of("publisher", "input table")),
                    Map.entry("blink", List.of("publisher")));

  /** A file's table, and the same in memory. */
  private record Loaded(Table onFile, Table inMemory) {}

  private final Map<String, Loaded> files = new HashMap<>();

  public static void main(String[] arguments) { new Worker().run(arguments, FORMS); }

  @Override
  Map<String, Object> serve(JsonNode request) throws InterruptedException {
    Loaded data = files.computeIfAbsent(request.get("file").asText(), Worker::load);
    Steps steps = new Steps(new HashMap<>());
    request.get("lookups").properties().forEach(lookup -> {
      Loaded loaded = files.computeIfAbsent(lookup.getValue().asText(), Worker::load);
      steps.tables().put(lookup.getKey(), loaded.inMemory());
    });
    String form = request.get("form").asText();
    UpdateGraph graph = form.endsWith("periodic") ? periodic : eventDriven;
    Map<String, Object> reply = new HashMap<>();
    var compiler = ManagementFactory.getCompilationMXBean();
    long millisBefore = compiler.getTotalCompilationTime();
    try (SafeCloseable inGraph = context.withUpdateGraph(graph).open();
         SafeCloseable scope = LivenessScopeStack.open()) {
      Table result = request.get("mode").asText().equals("static")
                         ? runStatic(data, steps, request, reply)
                         : new Ticking(graph).run(data.inMemory(), steps, request, reply);
      if (request.get("checksum").asBoolean()) {
        reply.put("checksum", Checksum.of(result, Call.strings(request.get("ordered")),
                                          Call.strings(request.get("inexact"))));
      }
    }
    reply.put("compiling", (compiler.getTotalCompilationTime() - millisBefore) / 1e3);
    return reply;
  }

  /** Equal strings become one object, which caches its hash and compares by identity. */
  private static Loaded load(String file) {
    Table onFile = ParquetTools.readTable(file).coalesce();
    String[] interned = formulas(onFile, "%1$s = %1$s.intern()", type -> type == String.class);
    return new Loaded(onFile, onFile.update(interned).select());
  }

  private static String[] formulas(Table table, String format, Predicate<Class<?>> ofType) {
    return table.getDefinition()
        .getColumnStream()
        .filter(column -> ofType.test(column.getDataType()))
        .map(column -> format.formatted(column.getName()))
        .toArray(String[] ::new);
  }

  private static Table runStatic(Loaded data, Steps steps, JsonNode request,
                                 Map<String, Object> reply) {
    String[] columns = Call.strings(request.get("columns"));
    Table source = data.inMemory().view(columns);
    if (request.get("form").asText().equals("dictionaries")) {
      // Strings stay in the file's cached pages, whose dictionaries can serve as symbol tables.
      source =
          data.onFile().view(columns).update(formulas(source, "%s", type -> type != String.class));
    }
    long start = System.nanoTime();
    Table result = (Table)steps.apply(source, request.get("steps"));
    Reader.readInParallel(result);
    reply.put("seconds", (System.nanoTime() - start) / 1e9);
    return result;
  }
}
