import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deephaven.engine.context.ExecutionContext;
import io.deephaven.engine.context.QueryCompilerImpl;
import io.deephaven.engine.table.impl.OperationInitializationThreadPool;
import io.deephaven.engine.updategraph.UpdateGraph;
import io.deephaven.engine.updategraph.impl.EventDrivenUpdateGraph;
import io.deephaven.engine.updategraph.impl.PeriodicUpdateGraph;
import io.deephaven.util.thread.ThreadInitializationFactory;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Deephaven as a library, with no server, answering requests as protocol.py describes. */
abstract class Engine {
  UpdateGraph eventDriven;
  PeriodicUpdateGraph periodic;
  ExecutionContext context;

  abstract Map<String, Object> serve(JsonNode request) throws InterruptedException;

  /** The arguments are Deephaven's version and a folder for compiled formulas. */
  void run(String[] arguments, Map<String, List<String>> forms) {
    PrintStream replies = System.out;
    System.setOut(System.err);
    try {
      var json = new ObjectMapper();
      start(new File(arguments[1]));
      String version = arguments[0] + " on Java " + System.getProperty("java.version");
      replies.println(json.writeValueAsString(Map.of("version", version, "forms", forms)));
      var requests = new BufferedReader(new InputStreamReader(System.in));
      for (String line; (line = requests.readLine()) != null;) {
        replies.println(json.writeValueAsString(answer(json.readTree(line))));
      }
      // The engine's threads would keep the process alive.
      Runtime.getRuntime().halt(0);
    } catch (Throwable error) {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private Map<String, Object> answer(JsonNode request) throws InterruptedException {
    try {
      return serve(request);
    } catch (RuntimeException error) {
      error.printStackTrace();
      return Map.of("error", error.toString());
    }
  }

  private void start(File formulaFolder) {
    eventDriven = EventDrivenUpdateGraph.newBuilder("EventDriven").build();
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
                      QueryCompilerImpl.create(formulaFolder, Engine.class.getClassLoader()))
                  .setOperationInitializer(pool)
                  .setUpdateGraph(eventDriven)
                  .build();
    context.open();
    periodic.start();
  }
}
