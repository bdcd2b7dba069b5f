import com.fasterxml.jackson.databind.JsonNode;
import io.deephaven.engine.table.Table;
import io.deephaven.engine.table.impl.BlinkTableTools;
import io.deephaven.engine.table.impl.util.KeyedArrayBackedInputTable;
import io.deephaven.engine.util.input.InputTableStatusListener;
import io.deephaven.engine.util.input.InputTableUpdater;
import io.deephaven.stream.TablePublisher;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The source table of a ticking workload, and its writes with their batches ready. */
final class Feed {
  final Table table;
  /** Writes the first rows. */
  final Runnable load;
  /** One for each cycle. */
  final List<Runnable> writes = new ArrayList<>();

  Feed(Table data, JsonNode request) {
    String mode = request.get("mode").asText();
    String[] keys = Call.strings(request.get("key_cols"));
    String[] columns = Call.strings(request.get("columns"));
    Table added = data.view(columns);
    Table deleted = data.updateView(Call.strings(request.get("deleted_keys"))).view(columns);
    Consumer<Table> add;
    Consumer<Table> delete = null;

    if (request.get("form").asText().equals("input table")) {
      table = KeyedArrayBackedInputTable.make(added.getDefinition(), keys);
      deleted = deleted.view(keys);
      InputTableUpdater input = InputTableUpdater.from(table);
      add = rows -> input.addAsync(rows, InputTableStatusListener.DEFAULT);
      delete = rows -> input.deleteAsync(rows, InputTableStatusListener.DEFAULT);
    } else if (mode.equals("keyed")) {
      // The same table as a keyed input table gives, often at less cost.
      deleted = deleted.updateView("Live = 0");
      added = added.updateView("Live = 1");
      TablePublisher publisher = publisher(added);
      table = publisher.table().lastBy(keys).where("Live == 1").dropColumns("Live");
      add = publisher::add;
      delete = add;
    } else {
      // Deephaven's append-only input table is several times slower than this.
      TablePublisher publisher = publisher(added);
      Table blink = publisher.table();
      table = mode.equals("blink") ? blink : BlinkTableTools.blinkToAppendOnly(blink);
      add = publisher::add;
    }

    long begin = request.get("first_rows").asLong();
    load = write(add, added.head(begin));
    for (JsonNode deletes : request.get("cycle_deletes")) {
      long end = begin + request.get("cycle_rows").asLong();
      writes.add(deletes.asBoolean() ? write(delete, deleted.slice(begin, end))
                                     : write(add, added.slice(begin, end)));
      begin = end;
    }
  }

  private static TablePublisher publisher(Table like) {
    return TablePublisher.of("source", like.getDefinition(), null, null);
  }

  private static Runnable write(Consumer<Table> writer, Table batch) {
    return () -> writer.accept(batch);
  }
}
