#include "operators/formula/per_code.hpp"

#include "operators/formula/dictionary_cache.hpp"
#include "operators/formula/simd.hpp"
#include "storage/cells.hpp"
#include "storage/interner.hpp"

#include <atomic>
#include <shared_mutex>

namespace tickgraph::formula {
namespace {

/// What is known of a code. A bool's state is also its cell.
enum State : std::uint8_t { False, True, Null, Unknown };

/// The slot of null. The arrays of a `Memo` start with it, so that a code can index them as it is.
constexpr std::int32_t null_slot = -1;

template <class T> void gather(const T* table, std::span<const std::int32_t> slots, T* to) {
  for (std::size_t row = 0; row < slots.size(); ++row) {
    to[row] = table[slots[row]];
  }
}

/// The results for the codes of one dictionary. Any thread may use it.
class Memo {
public:
  /// Fills `result`, and marks the needed rows that it cannot answer yet. Returns whether it could
  /// answer them all.
  bool recall(const Frame& frame, Type type, const Dictionary& dictionary,
              std::span<const std::int32_t> slots, Chunk& result, Mask& missing) {
    std::shared_lock lock(mutex_);
    if (const std::size_t size = dictionary.size() + std::size_t{1}; states_.size() < size) {
      lock.unlock();
      grow(type, size);
      lock.lock();
    }
    result = Chunk(type, frame.count, results_ ? results_->dictionary() : nullptr);
    std::array<std::uint8_t, block_rows> room; // NOLINT(*-member-init)
    const auto states = type == Type::Bool ? result.mutable_cells<std::uint8_t>()
                                           : std::span(room).first(frame.count);
    gather(states_.data() + 1, slots, states.data());
    simd::find_bytes(states, Unknown, missing.data());
    if (frame.first_of(missing.data()) < frame.count) {
      return false;
    }
    if (type != Type::Bool) {
      visit_width(type, [&]<class T>(T) {
        gather(reinterpret_cast<const T*>(cells_.data()) + 1, slots,
               result.mutable_cells<T>().data());
      });
    }
    if (has_nulls_) {
      std::uint64_t* valid = result.mutable_validity();
      simd::find_bytes(states, Null, valid);
      std::transform(valid, valid + frame.words(), valid, std::bit_not());
    }
    return true;
  }

  void learn(const Mask& rows, std::span<const std::int32_t> slots, const Chunk& values) {
    const std::scoped_lock lock(mutex_);
    visit_width(values.type(), [&]<class T>(T) {
      for_each_set_bit(rows.data(), slots.size(), [&](std::size_t row) {
        const std::size_t index = static_cast<std::uint32_t>(slots[row]) + 1U;
        if (values.is_null(row)) {
          states_[index] = Null;
          has_nulls_ = true;
        } else if (values.type() == Type::Bool) {
          states_[index] = static_cast<std::uint8_t>(values.cells<T>()[row]);
        } else {
          reinterpret_cast<T*>(cells_.data())[index] =
              results_ ? static_cast<T>(results_->intern(values.text(row)))
                       : values.cells<T>()[row];
          states_[index] = True;
        }
      });
    });
  }

private:
  void grow(Type type, std::size_t size) {
    const std::scoped_lock lock(mutex_);
    if (type.is_coded() && !results_) {
      results_.emplace();
    }
    size = std::max(size, states_.size());
    cells_.resize(type == Type::Bool ? 0 : size * type.width());
    states_.resize(size, Unknown);
  }

  std::shared_mutex mutex_;
  Array<std::uint8_t> states_;
  Array<std::byte> cells_;
  std::optional<Interner> results_;
  bool has_nulls_ = false;
};

/// Leaves the first row of each slot. It may leave more where the dictionary outnumbers the rows.
void drop_repeats(const Frame& frame, std::span<const std::int32_t> slots, Mask& rows) {
  std::vector<std::int32_t> seen(std::bit_ceil(frame.count), null_slot - 1);
  for (std::size_t word = 0; word < frame.words(); ++word) {
    rows[word] &= frame.needed[word];
  }
  for_each_set_bit(rows.data(), frame.count, [&](std::size_t row) {
    std::int32_t& last = seen[static_cast<std::uint32_t>(slots[row]) & (seen.size() - 1)];
    if (std::exchange(last, slots[row]) == slots[row]) {
      clear_bit(rows.data(), row);
    }
  });
}

class PerCode final : public Node {
public:
  explicit PerCode(const NodePtr& inner) : Node(inner->type, inner->place, {inner}) {
    form = Form::Same;
  }

  const Chunk& evaluate(const Frame& frame, Chunk& scratch) const override {
    const Chunk& column = column_in(frame);
    if (!pays(column)) {
      return arguments[0]->evaluate(frame, scratch);
    }
    if (column.dictionary()->is_distinct()) {
      look_up(frame, memos_.of(column.dictionary()), scratch);
    } else {
      // A plain dictionary is rarely seen twice.
      Memo memo;
      look_up(frame, memo, scratch);
    }
    return scratch;
  }

  bool test(const Frame& frame, std::uint64_t* truths, std::uint64_t* nulls) const override {
    return pays(column_in(frame)) ? Node::test(frame, truths, nulls)
                                  : arguments[0]->test(frame, truths, nulls);
  }

private:
  [[nodiscard]] const Chunk& column_in(const Frame& frame) const {
    return frame.input.columns[static_cast<std::size_t>(traits.column)];
  }

  [[nodiscard]] bool pays(const Chunk& column) const {
    const std::size_t entries = column.dictionary()->size();
    if (!column.dictionary()->is_distinct()) {
      return entries <= column.size() / 4;
    }
    // A memo has a slot for each entry, which the few rows of one key in a transform do not repay.
    const auto is_repaid = [&](std::size_t rows) { return entries <= 16 * rows + 64; };
    return traits.cost == Cost::High &&
           (is_repaid(rows_seen_) || is_repaid(rows_seen_ += column.size()));
  }

  void look_up(const Frame& frame, Memo& memo, Chunk& result) const {
    const Chunk& column = column_in(frame);
    Chunk slots = column.reinterpret(Type::Int);
    if (column.validity() != nullptr) {
      Chunk with_nulls(Type::Int, frame.count);
      simd::select(column.validity(), slots, null_slot_, with_nulls);
      slots = std::move(with_nulls);
    }
    const auto cells = slots.cells<std::int32_t>();
    Mask missing;
    while (!memo.recall(frame, type, *column.dictionary(), cells, result, missing)) {
      drop_repeats(frame, cells, missing);
      memo.learn(missing, cells, evaluate_rows(*arguments[0], frame.only(missing)));
    }
  }

  Chunk null_slot_ = Chunk::repeat(null_slot, 1);
  mutable DictionaryCache<Memo> memos_;
  mutable std::atomic<std::size_t> rows_seen_ = 0;
};

} // namespace

NodePtr once_per_code(NodePtr node) {
  const bool gains = node->traits.column >= 0 && node->traits.cost != Cost::Slight;
  return gains ? std::make_shared<PerCode>(node) : std::move(node);
}

} // namespace tickgraph::formula
