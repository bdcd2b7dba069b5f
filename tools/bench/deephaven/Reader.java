import io.deephaven.chunk.Chunk;
import io.deephaven.engine.context.ExecutionContext;
import io.deephaven.engine.rowset.RowSequence;
import io.deephaven.engine.table.ChunkSource;
import io.deephaven.engine.table.ColumnSource;
import io.deephaven.engine.table.SharedContext;
import io.deephaven.engine.table.Table;
import io.deephaven.engine.table.impl.sources.ReinterpretUtils;
import io.deephaven.util.SafeCloseable;
import java.util.Collection;
import java.util.stream.IntStream;

/** Reads rows as chunks, which copies nothing where Deephaven can avoid it and boxes no instant. */
final class Reader implements AutoCloseable {
  interface Sink {
    /** `position` is that of the chunk's first row among the rows being read. */
    void accept(int position, Chunk<?> cells);
  }

  private static final int CHUNK_ROWS = 2048;
  private static final int PARALLEL_ROWS = 1 << 16;

  private final ColumnSource<?>[] sources;
  private final ChunkSource.GetContext[] contexts;
  // Lets the columns of a sorted table look up their redirection once.
  private final SharedContext shared = SharedContext.makeSharedContext();

  Reader(Collection<? extends ColumnSource<?>> columns) {
    sources = columns.stream()
                  .map(ReinterpretUtils::maybeConvertToPrimitive)
                  .toArray(ColumnSource<?>[] ::new);
    contexts = new ChunkSource.GetContext[sources.length];
    for (int i = 0; i < sources.length; ++i) {
      contexts[i] = sources[i].makeGetContext(CHUNK_ROWS, shared);
    }
  }

  /** Reads a static table on all cores. */
  static void readInParallel(Table table) {
    ExecutionContext context = ExecutionContext.getContext();
    int parts = (int)((table.size() + PARALLEL_ROWS - 1) / PARALLEL_ROWS);
    IntStream.range(0, parts).parallel().forEach(part -> {
      try (SafeCloseable inContext = context.open();
           Reader reader = new Reader(table.getColumnSources());
           RowSequence rows = table.getRowSet().getRowSequenceByPosition((long)part * PARALLEL_ROWS,
                                                                         PARALLEL_ROWS)) {
        reader.read(rows);
      }
    });
  }

  void read(RowSequence rows) {
    read(rows, (position, cells) -> {});
  }

  void read(RowSequence rows, Sink sink) {
    if (rows.isEmpty()) {
      return;
    }
    try (RowSequence.Iterator parts = rows.getRowSequenceIterator()) {
      for (int position = 0; parts.hasMore(); position += CHUNK_ROWS) {
        RowSequence part = parts.getNextRowSequenceWithLength(CHUNK_ROWS);
        for (int i = 0; i < sources.length; ++i) {
          sink.accept(position, sources[i].getChunk(contexts[i], part));
        }
        shared.reset();
      }
    }
  }

  @Override
  public void close() {
    SafeCloseable.closeAll(contexts);
    shared.close();
  }
}
