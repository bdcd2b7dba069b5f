#include "operators/bound_formula.hpp"

#include "base/errors.hpp"

#include <boost/container/small_vector.hpp>

#include <numeric>

namespace tickgraph {
namespace {

/// Marks a formula as running on this thread. Others run within it if it reads a view's vectors or
/// rows by index, and then each holds stack for its whole expression, which its length bounds.
class Running {
public:
  explicit Running(const std::string& text)
      : outer_(std::exchange(nested_bytes, nested_bytes + std::min(text.size(), most_of_one))) {
    if (nested_bytes > most_nested) {
      nested_bytes = outer_;
      fail(ErrorKind::Evaluation,
           "\"{}\" is read by views that index each other's vectors or rows, with more than {} "
           "bytes of formulas in all; use update or select, which store their values",
           text, most_nested);
    }
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { nested_bytes = outer_; }

private:
  static constexpr std::size_t most_of_one = 1000;
  static constexpr std::size_t most_nested = 4000;
  static inline thread_local std::size_t nested_bytes = 0;

  std::size_t outer_;
};

} // namespace

BoundFormula::BoundFormula(Formula formula, std::span<const ColumnPtr> columns,
                           const TableData& table, std::uint64_t random_seed)
    : BoundFormula(std::move(formula), Inputs(), table, random_seed) {
  for (const std::size_t column : formula_.columns()) {
    inputs_.push_back(columns[column]);
  }
}

BoundFormula::BoundFormula(Formula formula, Inputs inputs, const TableData& table,
                           std::uint64_t random_seed)
    : formula_(std::move(formula)), inputs_(std::move(inputs.columns)),
      is_blink_(table.growth == Growth::Blink), random_seed_(random_seed) {
  if (formula_.uses().positions) {
    if (table.growth > Growth::AppendOnly && !is_blink_) {
      fail(ErrorKind::InvalidArgument,
           "\"{}\" uses i or ii, but the positions of this table's rows change as it ticks; they "
           "are allowed on static, append-only and blink tables",
           formula_.text());
    }
    rows_ = table.tracked;
  }
  if (formula_.uses().row_keys && table.growth == Growth::Any) {
    fail(
        ErrorKind::InvalidArgument,
        "\"{}\" uses k, but the keys of this table's rows may change as it ticks; it is allowed on "
        "static and blink tables and on those that only add rows",
        formula_.text());
  }
}

template <class Use>
auto BoundFormula::with_input(Keys keys, Version version, Moment moment, Use use) const {
  boost::container::small_vector<Chunk, 4> chunks;
  for (const ColumnPtr& input : inputs_) {
    const Reach::Kind reach = formula_.reaches()[chunks.size()].kind;
    const bool waits =
        reach == Reach::Indexed || (reach != Reach::Whole && input->type().is_vector());
    chunks.push_back(waits ? Chunk() : input->read(keys, version));
  }
  const Running running(formula_.text());
  return use(
      FormulaInput{.columns = {chunks.data(), chunks.size()},
                   .keys = keys,
                   .positions = rows_ ? positions(keys, version) : Chunk(),
                   .now = moment.now,
                   .random_seed = mix_bits(random_seed_ + static_cast<std::uint64_t>(moment.step)),
                   .sources = inputs_,
                   .version = version});
}

Chunk BoundFormula::evaluate(Keys keys, Version version, Moment moment) const {
  return with_input(keys, version, moment,
                    [&](const FormulaInput& input) { return formula_.evaluate(input); });
}

void BoundFormula::test(Keys keys, Moment moment, RowSetBuilder& passed) const {
  std::array<std::uint64_t, words_for(block_rows)> bits; // NOLINT(*-member-init)
  with_input(keys, Version::Current, moment,
             [&](const FormulaInput& input) { formula_.test(input, bits.data()); });
  passed.add_chosen(keys, bits.data());
}

Chunk BoundFormula::positions(Keys keys, Version version) const {
  const RowSet& rows = is_blink_ && version == Version::Previous ? rows_->blinked : rows_->current;
  Chunk chunk(Type::Long, keys.size());
  const auto cells = chunk.mutable_cells<std::int64_t>();
  const std::size_t first = rows.rank(keys[0]);
  if (keys.is_ascending() && rows.rank(keys[keys.size() - 1]) - first == keys.size() - 1) {
    std::iota(cells.begin(), cells.end(), static_cast<std::int64_t>(first));
    return chunk;
  }
  const RowKey first_key = rows.is_contiguous() ? rows.first() : no_row;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    cells[index] = first_key != no_row ? keys[index] - first_key
                                       : static_cast<std::int64_t>(rows.rank(keys[index]));
  }
  return chunk;
}

BoundFormula BoundFormula::frozen(Freezer& freezer) const {
  BoundFormula copy = *this;
  for (ColumnPtr& input : copy.inputs_) {
    input = freezer(input);
  }
  if (rows_) {
    copy.rows_ = std::make_shared<TrackedRows>(TrackedRows{rows_->current, rows_->current});
  }
  return copy;
}

ComputedColumn::ComputedColumn(BoundFormula formula)
    : ColumnSource(formula.formula().type()), formula_(std::move(formula)) {
  // This bounds the time of views that each read two others.
  constexpr std::size_t most_formulas_a_read = 5000;
  for (const ColumnPtr& input : formula_.inputs()) {
    if (const auto* view = dynamic_cast<const ComputedColumn*>(input.get())) {
      formulas_a_read_ += view->formulas_a_read_;
    }
  }
  if (formulas_a_read_ > most_formulas_a_read) {
    fail(ErrorKind::InvalidArgument,
         "each read of \"{}\" would run more than {} formulas of views; use update or select, "
         "which store their values",
         formula_.formula().text(), most_formulas_a_read);
  }
}

} // namespace tickgraph
