import com.fasterxml.jackson.databind.JsonNode;
import io.deephaven.api.ColumnName;
import io.deephaven.api.NaturalJoinType;
import io.deephaven.api.SortColumn;
import io.deephaven.api.filter.Filter;
import io.deephaven.api.snapshot.SnapshotWhenOptions;
import io.deephaven.engine.context.ExecutionContext;
import io.deephaven.engine.table.PartitionedTable;
import io.deephaven.engine.table.Table;
import io.deephaven.engine.table.hierarchical.TreeTable;
import io.deephaven.engine.table.impl.AddOnlyToBlinkTableAdapter;
import io.deephaven.engine.table.impl.BlinkTableTools;
import io.deephaven.engine.table.impl.sources.ring.RingTableTools;
import io.deephaven.engine.util.OuterJoinTools;
import io.deephaven.engine.util.TableTools;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs the steps of a query file on Deephaven. `tables` holds those that they may name. */
record Steps(Map<String, Table> tables) {
  /** Among `tables`, for keep_last: one row, with the time in `Now`. */
  static final String CLOCK = "the clock";

  /** Gives a table, or else a hierarchy. */
  Object apply(Table table, JsonNode steps) {
    Object result = table;
    for (Call call : Call.all(steps)) {
      result = result instanceof PartitionedTable parts ? apply(parts, call)
                                                        : apply((Table)result, call);
    }
    return result;
  }

  private Object apply(PartitionedTable parts, Call call) {
    return switch (call.name()) {
      case "merge" -> parts.merge();
      case "transform" ->
        parts.transform(ExecutionContext.getContext(),
                        part -> (Table)apply(part, call.arguments()), parts.table().isRefreshing());
      default -> throw call.unknown();
    };
  }

  private Object apply(Table table, Call call) {
    String[] formulas = call.firstStrings("formulas");
    String[] cols = call.firstStrings("cols");
    String[] by = call.firstStrings("by");
    long rows = call.first("num_rows").asLong();
    Table right = tables.get(call.text("table") + call.text("r_table") + call.text("filter_table"));
    String on = call.commas("on");
    String joins = call.commas("joins");
    return switch (call.name()) {
      case "where" -> table.where(call.firstStrings("filters"));
      case "where_one_of" -> table.where(Filter.or(Filter.from(call.firstStrings("filters"))));
      case "where_in" -> table.whereIn(right, cols);
      case "where_not_in" -> table.whereNotIn(right, cols);
      case "select" -> table.select(formulas);
      case "update" -> table.update(formulas);
      case "update_view" -> table.updateView(formulas);
      case "lazy_update" -> table.lazyUpdate(formulas);
      case "view" -> table.view(formulas);
      case "select_distinct" -> table.selectDistinct(formulas);
      case "drop_columns" -> table.dropColumns(cols);
      case "rename_columns" -> table.renameColumns(cols);
      case "move_columns" -> table.moveColumns(call.get("idx").asInt(), cols);
      case "move_columns_up" -> table.moveColumnsUp(cols);
      case "move_columns_down" -> table.moveColumnsDown(cols);

      case "sort" -> sort(table, call);
      case "sort_descending" -> table.sortDescending(call.firstStrings("order_by"));
      case "reverse" -> table.reverse();
      case "flatten" -> table.flatten();
      case "head" -> table.head(rows);
      case "tail" -> table.tail(rows);
      case "slice" -> table.slice(call.get("start").asLong(), call.get("stop").asLong());
      case "head_pct" -> table.headPct(call.first("pct").asDouble());
      case "tail_pct" -> table.tailPct(call.first("pct").asDouble());
      case "slice_pct" ->
        table.slicePct(call.get("start_pct").asDouble(), call.get("end_pct").asDouble());
      case "merge" -> TableTools.merge(inputs(table, call));
      case "merge_sorted" -> mergeSorted(inputs(table, call), call);

      case "agg_by" ->
        table.aggBy(Aggregations.of(call), call.flag("preserve_empty"),
                    tables.get(call.text("initial_groups")), ColumnName.from(call.strings("by")));
      case "agg_all_by" -> table.aggAllBy(Aggregations.spec(Call.of(call.get("agg").get(0))), by);
      case "count_by" -> table.countBy(call.text("col"), by);
      case "sum_by" -> table.sumBy(by);
      case "abs_sum_by" -> table.absSumBy(by);
      case "avg_by" -> table.avgBy(by);
      case "var_by" -> table.varBy(by);
      case "std_by" -> table.stdBy(by);
      case "median_by" -> table.medianBy(by);
      case "min_by" -> table.minBy(by);
      case "max_by" -> table.maxBy(by);
      case "first_by" -> table.firstBy(by);
      case "last_by" -> table.lastBy(by);
      case "group_by" -> table.groupBy(by);
      case "weighted_sum_by" -> table.wsumBy(call.text("wcol"), by);
      case "weighted_avg_by" -> table.wavgBy(call.text("wcol"), by);
      case "head_by" -> table.headBy(rows, by);
      case "tail_by" -> table.tailBy(rows, by);
      case "ungroup" -> table.ungroup(call.flag("null_fill"), cols);
      case "update_by" -> table.updateBy(Windows.of(call), call.strings("by"));

      case "natural_join" ->
        table.naturalJoin(
            right, on, joins,
            NaturalJoinType.valueOf(Call.constant(call.get("type"), "error_on_duplicate")));
      case "exact_join" -> table.exactJoin(right, on, joins);
      case "join" -> table.join(right, on, joins);
      case "left_outer_join" -> OuterJoinTools.leftOuterJoin(table, right, on, joins);
      case "full_outer_join" -> OuterJoinTools.fullOuterJoin(table, right, on, joins);
      case "aj" -> table.aj(right, on, joins);
      case "raj" -> table.raj(right, on, joins);

      case "snapshot_when" -> snapshotWhen(table, call);
      case "blink_to_append_only" -> BlinkTableTools.blinkToAppendOnly(table);
      case "add_only_to_blink" -> AddOnlyToBlinkTableAdapter.toBlink(table);
      case "remove_blink" -> table.removeBlink();
      case "ring_table" ->
        RingTableTools.of(table, call.first("capacity").asInt(),
                          call.get("initialize").asBoolean(true));
      case "keep_last" -> keepLast(table, call);

      case "partition_by" -> table.partitionBy(call.flag("drop_keys"), by);
      case "rollup" -> table.rollup(Aggregations.of(call), call.flag("include_constituents"), by);
      case "tree" -> tree(table, call);
      default -> throw call.unknown();
    };
  }

  private static Table sort(Table table, Call call) {
    List<SortColumn> order = new ArrayList<>();
    for (String name : call.firstStrings("order_by")) {
      boolean descends = call.get("order").path(order.size()).asText().equals("descending");
      ColumnName column = ColumnName.of(name);
      order.add(descends ? SortColumn.desc(column) : SortColumn.asc(column));
    }
    return table.sort(order);
  }

  private List<Table> inputs(Table first, Call call) {
    List<Table> inputs = new ArrayList<>(List.of(first));
    for (String name : call.firstStrings("tables")) {
      inputs.add(tables.get(name));
    }
    return inputs;
  }

  /** Deephaven's own is static, ascending and on one column. A stable sort does the rest. */
  private static Table mergeSorted(List<Table> inputs, Call call) {
    String[] keys = call.strings("order_by");
    boolean fits = keys.length == 1 && call.get("order").isMissingNode() &&
                   inputs.stream().noneMatch(Table::isRefreshing);
    return fits ? TableTools.mergeSorted(keys[0], inputs) : sort(TableTools.merge(inputs), call);
  }

  private Table snapshotWhen(Table table, Call call) {
    return table.snapshotWhen(tables.get(call.text("trigger_table")),
                              SnapshotWhenOptions.of(call.flag("initial"), call.flag("incremental"),
                                                     call.flag("history"),
                                                     call.strings("stamp_cols")));
  }

  /** Deephaven has none, so every row is held against the clock in each cycle. */
  private Table keepLast(Table table, Call call) {
    Table all = BlinkTableTools.isBlink(table) ? BlinkTableTools.blinkToAppendOnly(table) : table;
    return all.naturalJoin(tables.get(CLOCK), "")
        .where(
            "%s >= Now - %dL".formatted(call.text("ts_col"), call.duration("duration").toNanos()))
        .dropColumns("Now");
  }

  private static Object tree(Table table, Call call) {
    String id = call.text("id_col");
    String parent = call.text("parent_col");
    Table rows = call.flag("promote_orphans") ? TreeTable.promoteOrphans(table, id, parent) : table;
    return rows.tree(id, parent);
  }
}
