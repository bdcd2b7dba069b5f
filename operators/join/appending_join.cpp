#include "operators/join/joins.hpp"
#include "operators/join/left_keys.hpp"
#include "operators/join/longs.hpp"
#include "storage/segments.hpp"

namespace tickgraph {
namespace {

using Id = KeyTable::Id;

constexpr std::size_t prefetch_distance = 16;

/// Each pair stores the keys of its left and its right row. Pairs leave only when a blink left
/// table drops all its rows, so the left side needs no state.
class AppendingJoin final : public Operator {
public:
  AppendingJoin(const JoinInputs& inputs, bool is_outer)
      : Operator(inputs.environment), inputs_(inputs), least_pairs_(is_outer ? 1 : 0),
        keys_(inputs.keys.fields), left_reader_(*inputs.left, inputs.keys.left),
        right_splitter_(inputs.right, inputs.keys.right, keys_) {
    const bool blinks = inputs.left->growth == Growth::Blink;
    const ColumnPtr left_rows = add_column(Type::Long, !blinks);
    TableData table = inputs.columns.pairs(left_rows, add_column(Type::Long, !blinks));
    table.growth = blinks ? Growth::Any : inputs.left->growth;
    table.has_dense_keys = !blinks;
    define(std::move(table));
  }

private:
  /// The work on some of the added left rows.
  struct Part {
    Array<Id> ids;
    std::size_t size = 0;
    RowKey first = 0;
    /// The left and the right rows of its pairs, cut where blocks end.
    std::vector<std::array<Chunk, 2>> chunks;
  };

  Delta step(const Step& step) override {
    if (step.parents[1]) {
      keys_.sweep(right_groups_.key_count(),
                  [this](Id id) { return right_groups_[id].size() > 0; });
      right_groups_.apply(right_splitter_.split_membership(*step.parents[1]));
      if (step.is_first_load && inputs_.left->is_ticking()) {
        keys_.prepare_to_find();
      }
    }
    if (!step.parents[0]) {
      return {};
    }
    Delta out;
    if (inputs_.left->growth == Growth::Blink) {
      out.removed = std::exchange(rows(), {});
    }
    out.added = append(step.parents[0]->added);
    rows().insert(out.added);
    return out;
  }

  RowSet append(const RowSet& left_rows) {
    const Segments segments(left_rows, 16 * block_rows);
    std::vector<Part> parts(segments.size());
    executor().run_if(true, parts.size(),
                      [&](std::size_t index) { count(segments[index], parts[index]); });
    double total = static_cast<double>(rows().size());
    for (const Part& part : parts) {
      total += static_cast<double>(part.size);
    }
    check_pairs_fit(inputs_, total);

    const RowKey first = next_row_;
    for (Part& part : parts) {
      part.first = std::exchange(next_row_, next_row_ + static_cast<RowKey>(part.size));
    }
    executor().run_if(true, parts.size(),
                      [&](std::size_t index) { list(segments[index], parts[index]); });
    RowKey next = first;
    for (Part& part : parts) {
      for (const auto& [left, right] : std::exchange(part.chunks, {})) {
        stored()[0]->write(Keys::range(next, left.size()), left, Cells::Unused);
        stored()[1]->write(Keys::range(next, left.size()), right, Cells::Unused);
        next += static_cast<RowKey>(left.size());
      }
    }
    return RowSet::range(first, static_cast<std::size_t>(next - first));
  }

  void count(const RowSet& left_rows, Part& part) const {
    part.ids.resize(left_rows.size());
    Id* next = part.ids.data();
    for_each_run(left_rows, [&](Keys run) {
      left_reader_.find(keys_, run, next);
      next += run.size();
    });
    std::size_t size = 0;
    for (std::size_t row = 0; row < part.ids.size(); ++row) {
      __builtin_prefetch(&matches_ahead(part, row + 2 * prefetch_distance));
      size += std::max(right_groups_[part.ids[row]].size(), least_pairs_);
    }
    part.size = size;
  }

  void list(const RowSet& left_rows, Part& part) const {
    const Array<RowKey> left_keys = left_rows.keys();
    std::size_t row = 0;
    // Of that left row's pairs.
    std::size_t listed = 0;
    for (std::size_t done = 0; done < part.size;) {
      const std::size_t size = std::min(
          part.size - done, block_rows - offset_of(part.first + static_cast<RowKey>(done)));
      auto& [left, right] =
          part.chunks.emplace_back(std::array{Chunk(Type::Long, size), Chunk(Type::Long, size)});
      RowKey* const left_cells = left.mutable_cells<RowKey>().data();
      RowKey* const right_cells = right.mutable_cells<RowKey>().data();
      for (std::size_t at = 0; at < size;) {
        __builtin_prefetch(&matches_ahead(part, row + 2 * prefetch_distance));
        matches_ahead(part, row + prefetch_distance).prefetch_first();
        const KeyRows& matches = right_groups_[part.ids[row]];
        const std::size_t pairs = std::max(matches.size(), least_pairs_);
        const std::size_t taken = std::min(pairs - listed, size - at);
        if (pairs == 1) {
          left_cells[at] = left_keys[row];
          right_cells[at] = matches.size() == 0 ? no_row : matches[0];
        } else if (pairs > 1) {
          std::fill_n(left_cells + at, taken, left_keys[row]);
          matches.copy(listed, taken, right_cells + at);
        }
        at += taken;
        listed = listed + taken == pairs ? 0 : listed + taken;
        row += listed == 0 ? 1 : 0;
      }
      null_negatives(right);
      done += size;
    }
  }

  [[nodiscard]] const KeyRows& matches_ahead(const Part& part, std::size_t row) const {
    return right_groups_[part.ids[std::min(row, part.ids.size() - 1)]];
  }

  JoinInputs inputs_;
  /// For one left row.
  std::size_t least_pairs_;
  KeyTable keys_;
  KeyReader left_reader_;
  DeltaSplitter right_splitter_;
  RowsByKey right_groups_;
  RowKey next_row_ = 0;
};

} // namespace

bool can_append_pairs(const JoinInputs& inputs) {
  return inputs.left->growth == Growth::Blink ||
         (inputs.left->growth <= Growth::AppendOnly && !inputs.right->is_ticking());
}

OperatorPtr make_appending_join(const JoinInputs& inputs, bool is_outer) {
  return std::make_unique<AppendingJoin>(inputs, is_outer);
}

} // namespace tickgraph
