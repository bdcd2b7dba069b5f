#include "operators/sort/sort.hpp"

#include "base/errors.hpp"
#include "operators/keys/tournament.hpp"
#include "operators/sort/sorted_rows.hpp"
#include "storage/all_keys.hpp"
#include "storage/redirected_column.hpp"
#include "storage/sorted_column.hpp"
#include "storage/sorting.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// A table that reads its parent's columns through a column of the parent's row keys.
class Reordering : public Operator {
protected:
  Reordering(const EnvironmentPtr& environment, const TableData& parent, Growth growth,
             std::size_t sorted_column, Arrivals arrivals)
      : Operator(environment), redirection_(add_column(Type::Long, growth == Growth::Static)),
        arrivals_(arrivals) {
    TableData table{parent.schema, {}, nullptr, growth, growth == Growth::Static};
    for (const ColumnPtr& column : parent.columns) {
      table.columns.push_back(std::make_shared<RedirectedColumn>(column, redirection_));
    }
    table.columns[sorted_column] = std::make_shared<SortedColumn>(table.columns[sorted_column]);
    define(std::move(table));
  }

  /// The indexes of `rows`, which are a row set or its encoded keys, in sorted order.
  template <class Rows> Array<std::uint32_t> order_of(SortKeys& order, const Rows& rows) const {
    if (arrivals_ != Arrivals::InSortedRuns) {
      return order.order(rows, executor());
    }
    if constexpr (std::is_same_v<Rows, RowSet>) {
      return order_of(order, order.encode(rows, Version::Current, executor()));
    } else {
      return merge_runs(order, rows);
    }
  }

  /// Points each of `keys` at the parent's row `parent_row(index)`.
  template <class ParentRow> void redirect(Keys keys, Cells cells, ParentRow parent_row) {
    std::vector<Chunk> chunks(divide_up(keys.size(), block_rows));
    executor().run_if(keys.size() >= parallel_rows, chunks.size(), [&](std::size_t part) {
      const std::size_t first = part * block_rows;
      chunks[part] = Chunk(Type::Long, std::min(block_rows, keys.size() - first));
      const auto rows = chunks[part].mutable_cells<RowKey>();
      for (std::size_t index = 0; index < rows.size(); ++index) {
        rows[index] = parent_row(first + index);
      }
    });
    for_each_part(keys, [&](Keys part, std::size_t first) {
      redirection_->write(part, chunks[first / block_rows], cells);
    });
  }

private:
  std::shared_ptr<ArrayColumn> redirection_;
  Arrivals arrivals_;
};

/// Sorts a static table, or each cycle of a blink table, and keeps no state.
class BatchSort final : public Reordering {
public:
  BatchSort(const EnvironmentPtr& environment, const TablePtr& parent,
            const std::vector<SortColumn>& columns, Arrivals arrivals)
      : Reordering(environment, *parent, parent->growth, columns[0].index, arrivals),
        order_(parent, columns) {
    // Its row keys, which formulas can read, count the rows of earlier cycles.
    limit_reuse(Reuse::WhileUnchanged);
  }

private:
  Delta step(const Step& step) override {
    const RowSet& added = step.parents[0]->added;
    const Array<std::uint32_t> order = order_of(order_, added);
    const AllKeys all(added);
    const Keys parent_rows = all.keys();
    redirect(Keys::range(next_key_, added.size()), Cells::Unused,
             [&](std::size_t index) { return parent_rows[order[index]]; });
    order_.end_batch(added.size());
    Delta out{.removed = rows(), .added = RowSet::range(next_key_, added.size())};
    rows() = out.added;
    next_key_ += static_cast<RowKey>(added.size());
    return out;
  }

  SortKeys order_;
  RowKey next_key_ = 0;
};

class TickingSort final : public Reordering {
public:
  TickingSort(const EnvironmentPtr& environment, const TablePtr& parent,
              const std::vector<SortColumn>& columns, Arrivals arrivals)
      : Reordering(environment, *parent, Growth::Any, columns[0].index, arrivals), parent_(parent),
        order_(parent_, columns), sorted_(order_, environment->new_blocks == NewBlocks::Packed) {
    for (const SortColumn& column : columns) {
      columns_.push_back(column.index);
    }
  }

private:
  Delta step(const Step& step) override {
    const Delta& in = *step.parents[0];
    const RowSet reordered = reordered_rows(in);
    const MovedRows moved = in.moved(parent_->rows());

    // Everything is found by its old key before anything changes.
    const auto leaving = locate(in.removed.unite(in.shifts.undo(reordered)), Version::Previous);
    const auto renamed = locate(moved.from, Version::Previous);
    const Array<RowKey> new_rows = moved.to.keys();
    for (std::size_t index = 0; index < renamed.size(); ++index) {
      sorted_.set_parent_row(renamed[index], new_rows[index]);
    }
    Delta out{.removed = row_set_at(leaving)};
    for (const SortedRows::Place place : leaving) {
      sorted_.erase(place);
    }
    sorted_.tidy();

    const KeyWords arriving =
        order_.encode(in.added.unite(reordered), Version::Current, executor());
    sorted_.insert(arriving.take(order_of(order_, arriving)), executor());
    SortedRows::Changes changes = sorted_.finish();
    const bool overwrites = !out.removed.empty() || !changes.shifts.empty();
    redirect(Keys::ascending(changes.keys), overwrites ? Cells::MaybeUsed : Cells::Unused,
             [&](std::size_t index) { return changes.parent_rows[index]; });
    const Array<RowKey> renamed_keys = keys_at(locate(moved.to, Version::Current));
    redirect(Keys(renamed_keys), Cells::MaybeUsed,
             [&](std::size_t index) { return new_rows[index]; });

    out.shifts = std::move(changes.shifts);
    out.added = changes.added;
    out.modified = row_set_at(locate(in.modified.minus(reordered), Version::Current));
    out.modified_columns = in.modified_columns;
    rows().remove(out.removed);
    changes.moved.apply_to(rows());
    rows().insert(out.added);
    vacate(changes.moved.from);
    forget_dead_strings();
    return out;
  }

  /// The modified rows whose sort values did change.
  RowSet reordered_rows(const Delta& in) {
    if (!in.modified_columns.has_any(columns_)) {
      return {};
    }
    const KeyWords before =
        order_.encode(in.shifts.undo(in.modified), Version::Previous, executor());
    const KeyWords after = order_.encode(in.modified, Version::Current, executor());
    RowSetBuilder reordered;
    for (std::size_t index = 0; index < after.size(); ++index) {
      for (std::size_t word = 0; word + 1 < after.words(); ++word) {
        if (before[word][index] != after[word][index]) {
          reordered.add(after.row(index));
          break;
        }
      }
    }
    return reordered.finish();
  }

  Array<SortedRows::Place> locate(const RowSet& parent_rows, Version version) {
    return sorted_.locate(order_.encode(parent_rows, version, executor()), executor());
  }

  [[nodiscard]] Array<RowKey> keys_at(std::span<const SortedRows::Place> places) const {
    Array<RowKey> keys(places.size());
    std::ranges::transform(places, keys.begin(),
                           [this](auto place) { return sorted_.key_at(place); });
    return keys;
  }

  [[nodiscard]] RowSet row_set_at(std::span<const SortedRows::Place> places) const {
    Array<RowKey> keys = keys_at(places);
    return row_set_of_unsorted(keys);
  }

  void forget_dead_strings() {
    if (order_.string_count() > 2 * columns_.size() * rows().size() + block_rows) {
      const DictionaryPtr old = order_.forget_strings();
      sorted_.for_each_entry(
          [&](const KeyWords& entries, std::size_t slot) { order_.carry(entries, slot, *old); });
    }
  }

  TablePtr parent_;
  std::vector<std::size_t> columns_;
  SortKeys order_;
  SortedRows sorted_;
};

bool is_descending(std::string direction) {
  std::ranges::transform(direction, direction.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (direction != "ascending" && direction != "descending") {
    fail(ErrorKind::InvalidArgument, "an order is 'ascending' or 'descending', not '{}'",
         direction);
  }
  return direction == "descending";
}

} // namespace

std::vector<SortColumn> sort_columns(const Request& request, std::vector<std::string> directions,
                                     const char* by_default) {
  const std::vector<std::string> names = request.arguments.texts("order_by");
  if (names.empty()) {
    fail(ErrorKind::InvalidArgument, "order_by names no column");
  }
  if (directions.empty()) {
    directions.assign(names.size(), by_default);
  }
  if (directions.size() != names.size()) {
    fail(ErrorKind::InvalidArgument, "order has {} directions for {} columns", directions.size(),
         names.size());
  }
  std::vector<SortColumn> columns;
  columns.reserve(names.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    columns.push_back(
        {request.parent->schema.index_of(names[index]), is_descending(directions[index])});
  }
  return columns;
}

OperatorPtr make_sort(const EnvironmentPtr& environment, const TablePtr& parent,
                      const std::vector<SortColumn>& columns, Arrivals arrivals) {
  if (parent->growth == Growth::Static || parent->growth == Growth::Blink) {
    return std::make_unique<BatchSort>(environment, parent, columns, arrivals);
  }
  return std::make_unique<TickingSort>(environment, parent, columns, arrivals);
}

void declare_sorts(OperationKinds& kinds) {
  const Parameter order_by{"order_by", Parameter::Kind::Texts};
  kinds.push_back(
      {"sort", {order_by, {"order", Parameter::Kind::Texts, true}}, [](const Request& request) {
         return make_sort(request.environment, request.parent,
                          sort_columns(request, request.arguments.texts("order")));
       }});
  kinds.push_back({"sort_descending", {order_by}, [](const Request& request) {
                     return make_sort(request.environment, request.parent,
                                      sort_columns(request, {}, "descending"));
                   }});
}

} // namespace tickgraph
