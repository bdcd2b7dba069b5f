#include "base/errors.hpp"
#include "operators/asof/as_of_index.hpp"
#include "operators/asof/sweep.hpp"
#include "operators/join/join_columns.hpp"
#include "operators/join/longs.hpp"
#include "operators/keys/sort_keys.hpp"
#include "operators/operations.hpp"
#include "storage/sorting.hpp"

namespace tickgraph {
namespace {

using Effect = AsOfIndex::Effect;

/// The modified rows whose key or stamp may have changed.
RowSet rekeyed(const Delta& delta, const AsOfSide& side) {
  return delta.modified_columns.has_any(side.columns) ? delta.modified : RowSet();
}

/// Keeps the left table's rows, and for each the key of the right row that it takes.
class AsOfJoin final : public Operator {
public:
  /// The last of `keys` is the stamp.
  AsOfJoin(const Request& request, const JoinKeys& keys, AsOfRule rule, JoinColumns columns)
      : Operator(request.environment), key_fields_(keys.fields.begin(), keys.fields.end() - 1),
        rule_(rule), columns_(std::move(columns)),
        index_({request.parent, keys.left}, {request.table("table"), keys.right}, rule,
               key_fields_),
        right_rows_(add_column(Type::Long, request.parent->has_dense_keys)),
        // A blink row is gone before the right table can change under it.
        restamps_(request.table("table")->is_ticking() && request.parent->growth != Growth::Blink) {
    TableData result = columns_.table(right_rows_);
    result.growth = restamps_ ? Growth::Any : result.growth;
    define(std::move(result));
  }

private:
  Delta step(const Step& step) override {
    if (!table()->is_ticking()) {
      KeyTable keys(key_fields_);
      if (const auto matches = sweep(index_.left(), index_.right(), rule_, keys, executor())) {
        store(table()->rows(), *matches, Cells::Unused);
        return same_as_parent();
      }
    }
    const Delta unchanged;
    const Delta& left = step.parents[0] ? *step.parents[0] : unchanged;
    const Delta& right = step.parents[1] ? *step.parents[1] : unchanged;

    const Cells cells = move_stored(left);
    const RowSet replaced = rekeyed(left, index_.left());
    if (restamps_ && !(left.removed.empty() && left.shifts.empty() && replaced.empty())) {
      const MovedRows moved = left.moved(table()->rows());
      index_.erase_left(left.removed.unite(left.shifts.undo(replaced)).unite(moved.from));
      index_.insert_left(moved.to.minus(replaced), executor());
    }
    const RowSet restamped = right.empty() ? RowSet() : follow_right(right);
    store(left.added, index_.look_up(left.added, executor()), cells);
    store(replaced, index_.look_up(replaced, executor()), Cells::MaybeUsed);
    if (restamps_) {
      index_.insert_left(left.added.unite(replaced), executor());
    }
    index_.forget_the_dead();

    if (restamped.empty() && replaced.empty()) {
      return step.parents[0] ? same_as_parent() : Delta();
    }
    Delta out = left;
    out.modified.insert(restamped);
    if (replaced.empty() && right.added.empty() && right.removed.empty() &&
        rekeyed(right, index_.right()).empty()) {
      columns_.mark_added(right.modified_columns, out.modified_columns);
    } else {
      columns_.mark_all_added(out.modified_columns);
    }
    return out;
  }

  /// Returns the left rows that show other values because of it.
  RowSet follow_right(const Delta& right) {
    const RowSet replaced = rekeyed(right, index_.right());
    const RowSet was_replaced = right.shifts.undo(replaced);
    const MovedRows moved = right.moved(index_.right().table->rows());
    index_.erase_right(right.removed.unite(was_replaced), Effect::NewValues);
    index_.erase_right(moved.from.minus(was_replaced), Effect::NewRowKey);
    index_.insert_right(moved.to.minus(replaced), Effect::NewRowKey, executor());
    index_.insert_right(right.added.unite(replaced), Effect::NewValues, executor());
    if (restamps_ && replaced.empty() && right.modified_columns.has_any(columns_.added())) {
      index_.touch_right(right.modified);
    }

    AsOfIndex::Restamped restamped = index_.restamp();
    for_each_part(Keys(restamped.left_rows), [&](Keys rows, std::size_t first) {
      Chunk matches(Type::Long, rows.size());
      std::copy_n(&restamped.right_rows[first], rows.size(),
                  matches.mutable_cells<RowKey>().data());
      null_negatives(matches);
      right_rows_->write(rows, matches, Cells::MaybeUsed);
    });
    return row_set_of_unsorted(restamped.modified);
  }

  void store(const RowSet& left_rows, std::span<const Chunk> matches, Cells cells) {
    const Segments segments(left_rows, block_rows);
    for (std::size_t index = 0; index < matches.size(); ++index) {
      right_rows_->write(AllKeys(segments[index]).keys(), matches[index], cells);
    }
  }

  std::vector<Field> key_fields_;
  AsOfRule rule_;
  JoinColumns columns_;
  AsOfIndex index_;
  std::shared_ptr<ArrayColumn> right_rows_;
  /// Whether a left row may outlive its match. Only then does the index hold the left rows.
  bool restamps_;
};

/// Rewrites the stamp's comparison as an equation, and returns its rule.
AsOfRule parse_stamp(std::string& text, const Schema& left, bool looks_ahead) {
  const std::size_t at = text.find_first_of("<>=!");
  if (at == std::string::npos || left.find(text)) {
    return {looks_ahead, true};
  }
  const char sign = looks_ahead ? '<' : '>';
  const std::string comparison = text.substr(at, text.find_first_not_of("<>=!", at) - at);
  if (comparison != std::string{sign} && comparison != std::string{sign, '='}) {
    fail(ErrorKind::InvalidArgument,
         R"(the last of on is the stamp, so write "Time", "Left {0}= Right" or "Left {0} Right" )"
         R"(and not "{1}"{2})",
         sign, text,
         comparison[0] == (looks_ahead ? '>' : '<')
             ? fmt::format("; {} looks the other way", looks_ahead ? "aj" : "raj")
             : "");
  }
  text.replace(at, comparison.size(), "=");
  return {looks_ahead, comparison.size() == 2};
}

/// The right table's `on` columns that the left table lacks, and then `joins` or its default.
std::vector<std::string> added_columns(const Request& request, const JoinKeys& keys) {
  const TablePtr& right = request.table("table");
  std::vector<std::string> joins = request.arguments.texts("joins");
  if (joins.empty()) {
    joins = Schema(right->schema.fields_at(JoinColumns(request.parent, right, keys, {}).added()))
                .names();
  }
  std::vector<std::string> added;
  for (const std::size_t column : keys.right) {
    const std::string& name = right->schema[column].name;
    if (!request.parent->schema.find(name) && std::ranges::count(added, name) == 0) {
      added.push_back(name);
      std::erase_if(joins, [&](const std::string& text) {
        const ColumnPair pair = ColumnPair::parse(text);
        return pair.result == name && pair.source == name;
      });
    }
  }
  added.insert(added.end(), joins.begin(), joins.end());
  return added;
}

OperatorPtr make_as_of_join(const Request& request, bool looks_ahead) {
  std::vector<std::string> on = request.arguments.texts("on");
  if (on.empty()) {
    fail(ErrorKind::InvalidArgument, "on names no column; its last one is the stamp");
  }
  const AsOfRule rule = parse_stamp(on.back(), request.parent->schema, looks_ahead);
  const TablePtr& right = request.table("table");
  const JoinKeys keys(request.parent->schema, right->schema, on);
  require_order(keys.fields.back());
  return std::make_unique<AsOfJoin>(
      request, keys, rule, JoinColumns(request.parent, right, keys, added_columns(request, keys)));
}

} // namespace

void declare_as_of_joins(OperationKinds& kinds) {
  using Kind = Parameter::Kind;
  for (const bool looks_ahead : {false, true}) {
    kinds.push_back(
        {looks_ahead ? "raj" : "aj",
         {{"table", Kind::Table}, {"on", Kind::Texts}, {"joins", Kind::Texts, true}},
         [looks_ahead](const Request& request) { return make_as_of_join(request, looks_ahead); }});
  }
}

} // namespace tickgraph
