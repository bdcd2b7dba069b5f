import com.fasterxml.jackson.databind.JsonNode;
import io.deephaven.engine.table.Table;
import io.deephaven.engine.table.TableUpdate;
import io.deephaven.engine.table.hierarchical.HierarchicalTable;
import io.deephaven.engine.table.impl.InstrumentedTableUpdateListenerAdapter;
import io.deephaven.engine.updategraph.UpdateGraph;
import io.deephaven.engine.updategraph.impl.PeriodicUpdateGraph;
import io.deephaven.util.SafeCloseable;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;

/** One run of a ticking workload, with each cycle started on demand. */
final class Ticking {
  private final UpdateGraph graph;
  private long readAt;

  Ticking(UpdateGraph graph) { this.graph = graph; }

  /** Puts the times in `reply`, and returns the result. */
  Table run(Table data, Steps steps, JsonNode request, Map<String, Object> reply)
      throws InterruptedException {
    Feed feed = graph.exclusiveLock().computeLocked(() -> new Feed(data, request));
    cycle(feed.load);
    Object built = graph.exclusiveLock().computeLocked(() -> {
      for (Call branch : Call.all(request.get("branches"))) {
        steps.tables().put(branch.name(), (Table)steps.apply(feed.table, branch.arguments()));
      }
      return steps.apply(feed.table, request.get("steps"));
    });
    return built instanceof HierarchicalTable<?> nodes ? run(feed, nodes, reply)
                                                       : run(feed, (Table)built, reply);
  }

  /** A hierarchy has no listener, so it is read once, after the last cycle. */
  private Table run(Feed feed, HierarchicalTable<?> result, Map<String, Object> reply)
      throws InterruptedException {
    Hierarchy hierarchy = new Hierarchy(result);
    long start = System.nanoTime();
    for (Runnable write : feed.writes) {
      cycle(write);
    }
    Table nodes = hierarchy.nodes();
    reply.put("seconds", (System.nanoTime() - start) / 1e9);
    return nodes.dropColumns(result.getRowDepthColumn(), result.getRowExpandedColumn());
  }

  private Table run(Feed feed, Table result, Map<String, Object> reply)
      throws InterruptedException {
    try (Reader reader = new Reader(result.getColumnSources())) {
      var listener = new InstrumentedTableUpdateListenerAdapter(result, false) {
        @Override
        public void onUpdate(TableUpdate update) {
          reader.read(update.added());
          reader.read(update.modified());
          readAt = System.nanoTime();
        }
      };
      result.addUpdateListener(listener);

      double[] latencies = new double[feed.writes.size()];
      int heard = 0;
      long start = System.nanoTime();
      for (Runnable write : feed.writes) {
        long writtenAt = System.nanoTime();
        cycle(write);
        if (readAt > writtenAt) {
          latencies[heard++] = (readAt - writtenAt) / 1e9;
        }
      }
      reply.put("seconds", (System.nanoTime() - start) / 1e9);
      reply.put("latencies", Arrays.copyOf(latencies, heard));
      result.removeUpdateListener(listener);
    }
    if (result.isFailed()) {
      throw new IllegalStateException("the result table failed");
    }
    return result;
  }

  private void cycle(Runnable write) throws InterruptedException {
    if (graph instanceof PeriodicUpdateGraph) {
      cycleOnGraphThread(write);
      return;
    }
    // A write to an input table runs the cycle by itself.
    long step = graph.clock().currentStep();
    write.run();
    if (graph.clock().currentStep() == step) {
      graph.requestRefresh();
    }
  }

  private void cycleOnGraphThread(Runnable write) throws InterruptedException {
    // The graph's thread takes this lock for a whole cycle, and can get it only during the wait.
    try (SafeCloseable lock = graph.exclusiveLock().lockCloseable()) {
      long step = graph.clock().currentStep();
      write.run();
      Condition ended = graph.exclusiveLock().newCondition();
      graph.requestSignal(ended);
      // A single request can go unanswered.
      while (graph.clock().currentStep() == step) {
        graph.requestRefresh();
        ended.await(100, TimeUnit.MICROSECONDS);
      }
    }
  }
}
