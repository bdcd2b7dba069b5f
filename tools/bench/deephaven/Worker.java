import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deephaven.engine.context.ExecutionContext;
import io.deephaven.engine.context.QueryCompilerImpl;
import io.deephaven.engine.liveness.LivenessScopeStack;
import io.deephaven.engine.table.Table;
import io.deephaven.engine.table.impl.OperationInitializationThreadPool;
import io.deephaven.engine.updategraph.UpdateGraph;
import io.deephaven.engine.updategraph.impl.EventDrivenUpdateGraph;
import io.deephaven.engine.updategraph.impl.PeriodicUpdateGraph;
import io.deephaven.parquet.table.ParquetTools;
import io.deephaven.util.SafeCloseable;
import io.deephaven.util.thread.ThreadInitializationFactory;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** The worker for Deephaven. See engines.py for the protocol. */
public final class Worker {
  // The event-driven graph runs on the caller's thread. The periodic one can split a large cycle.
  private static final Map<String, List<String>> FORMS =
      Map.ofEntries(Map.entry("static", List.of("arrays", "dictionaries")),
                    Map.entry("append_only", List.of("publisher", "publisher, periodic")),
                    Map.entry("keyed", List.of("publisher", "input table")),
                    Map.entry("blink", List.of("publisher")));

  private final UpdateGraph eventDriven = EventDrivenUpdateGraph.newBuilder("EventDriven").build();
  private final PeriodicUpdateGraph periodic;
  private final ExecutionContext context;
  private Table onFile;
  private Table inMemory;

  private Worker(File formulaFolder) {
    var pool = new OperationInitializationThreadPool(ThreadInitializationFactory.NO_OP);
    // Its timer never fires: each cycle is requested.
    periodic = PeriodicUpdateGraph.newBuilder(PeriodicUpdateGraph.DEFAULT_UPDATE_GRAPH_NAME)
                   .targetCycleDurationMillis(TimeUnit.DAYS.toMillis(1))
                   .operationInitializer(pool)
                   .build();
    context = ExecutionContext.newBuilder()
                  .newQueryLibrary()
                  .newQueryScope()
                  .setQueryCompiler(
                      QueryCompilerImpl.create(formulaFolder, Worker.class.getClassLoader()))
                  .setOperationInitializer(pool)
                  .setUpdateGraph(eventDriven)
                  .build();
    context.open();
    periodic.start();
  }

  /** The arguments are Deephaven's version and a folder for compiled formulas. */
  public static void main(String[] arguments) {
    PrintStream replies = System.out;
    System.setOut(System.err);
    try {
      var json = new ObjectMapper();
      var worker = new Worker(new File(arguments[1]));
      String version = arguments[0] + " on Java " + System.getProperty("java.version");
      replies.println(json.writeValueAsString(Map.of("version", version, "forms", FORMS)));
      var requests = new BufferedReader(new InputStreamReader(System.in));
      for (String line; (line = requests.readLine()) != null;) {
        replies.println(json.writeValueAsString(worker.serve(json.readTree(line))));
      }
      // The engine's threads would keep the process alive.
      Runtime.getRuntime().halt(0);
    } catch (Throwable error) {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private Map<String, Object> serve(JsonNode request) throws InterruptedException {
    if (onFile == null) {
      load(request.get("file").asText());
    }
    String form = request.get("form").asText();
    UpdateGraph graph = form.endsWith("periodic") ? periodic : eventDriven;
    Map<String, Object> reply = new HashMap<>();
    var compiler = ManagementFactory.getCompilationMXBean();
    long millisBefore = compiler.getTotalCompilationTime();
    try (SafeCloseable inGraph = context.withUpdateGraph(graph).open();
         SafeCloseable scope = LivenessScopeStack.open()) {
      Table result = request.get("mode").asText().equals("static")
                         ? runStatic(request, form, reply)
                         : new Ticking(graph).run(inMemory, request, reply);
      if (request.get("checksum").asBoolean()) {
        reply.put("checksum", Checksum.of(result, Steps.strings(request.get("ordered")),
                                          Steps.strings(request.get("inexact"))));
      }
    }
    reply.put("compiling", (compiler.getTotalCompilationTime() - millisBefore) / 1e3);
    return reply;
  }

  /** Equal strings become one object, which caches its hash and compares by identity. */
  private void load(String file) {
    onFile = ParquetTools.readTable(file).coalesce();
    inMemory = onFile.update(formulas(onFile, "%1$s = %1$s.intern()", type -> type == String.class))
                   .select();
  }

  private static String[] formulas(Table table, String format, Predicate<Class<?>> ofType) {
    return table.getDefinition()
        .getColumnStream()
        .filter(column -> ofType.test(column.getDataType()))
        .map(column -> format.formatted(column.getName()))
        .toArray(String[] ::new);
  }

  private Table runStatic(JsonNode request, String form, Map<String, Object> reply) {
    String[] columns = Steps.strings(request.get("columns"));
    Table source = inMemory.view(columns);
    if (form.equals("dictionaries")) {
      // Strings stay in the file's cached pages, whose dictionaries can serve as symbol tables.
      source = onFile.view(columns).update(formulas(source, "%s", type -> type != String.class));
    }
    long start = System.nanoTime();
    Table result = Steps.apply(source, request.get("steps"));
    Reader.readInParallel(result);
    reply.put("seconds", (System.nanoTime() - start) / 1e9);
    return result;
  }
}
