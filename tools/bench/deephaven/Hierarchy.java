import io.deephaven.api.ColumnName;
import io.deephaven.chunk.WritableChunk;
import io.deephaven.chunk.attributes.Values;
import io.deephaven.engine.rowset.RowSet;
import io.deephaven.engine.rowset.RowSetFactory;
import io.deephaven.engine.table.ColumnDefinition;
import io.deephaven.engine.table.ColumnSource;
import io.deephaven.engine.table.Table;
import io.deephaven.engine.table.WritableColumnSource;
import io.deephaven.engine.table.hierarchical.HierarchicalTable;
import io.deephaven.engine.table.impl.QueryTable;
import io.deephaven.engine.table.impl.sources.ArrayBackedColumnSource;
import io.deephaven.engine.table.impl.sources.ReinterpretUtils;
import io.deephaven.engine.util.TableTools;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a tree or a rollup with every node expanded. */
final class Hierarchy {
  private final HierarchicalTable<?> table;
  private final Table expansion;

  Hierarchy(HierarchicalTable<?> table) {
    this.table = table;
    // A row of nulls names the root.
    expansion = TableTools.emptyTable(1)
                    .naturalJoin(table.getEmptyExpansionsTable(), "")
                    .update(table.getRowDepthColumn().name() + " = 0",
                            "Action = (byte)" + HierarchicalTable.KEY_TABLE_ACTION_EXPAND_ALL);
  }

  /** Each node before its children. */
  Table nodes() {
    var state = table.makeSnapshotState();
    ColumnName action = ColumnName.of("Action");
    int size =
        (int)table.snapshot(state, expansion, action, null, RowSetFactory.empty(), chunks(0));
    Map<String, ColumnSource<?>> columns = new LinkedHashMap<>();
    List<WritableColumnSource<?>> sinks = new ArrayList<>();
    for (ColumnDefinition<?> column : table.getAvailableColumnDefinitions()) {
      var source = ArrayBackedColumnSource.getMemoryColumnSource(size, column.getDataType(),
                                                                 column.getComponentType());
      columns.put(column.getName(), source);
      sinks.add(ReinterpretUtils.maybeConvertToWritablePrimitive(source));
    }
    WritableChunk<Values>[] chunks = chunks(size);
    RowSet rows = RowSetFactory.flat(size);
    table.snapshot(state, expansion, action, null, rows, chunks);
    for (int i = 0; i < chunks.length; ++i) {
      try (var context = sinks.get(i).makeFillFromContext(size); var chunk = chunks[i]) {
        sinks.get(i).fillFromChunk(context, chunk, rows);
      }
    }
    return new QueryTable(rows.copy().toTracking(), columns);
  }

  @SuppressWarnings("unchecked")
  private WritableChunk<Values>[] chunks(int size) {
    return table.getAvailableColumnDefinitions()
        .stream()
        .map(column -> ReinterpretUtils.maybeConvertToPrimitiveChunkType(column.getDataType()))
        .map(type -> type.makeWritableChunk(size))
        .toArray(WritableChunk[] ::new);
  }
}
