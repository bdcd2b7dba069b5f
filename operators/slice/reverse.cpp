#include "operators/row_key_bits.hpp"
#include "operators/slice/positions.hpp"
#include "operators/slice/slices.hpp"

#include <numeric>
#include <ranges>

namespace tickgraph {
namespace {

/// Key k of the parent is key `pivot - k` of the result. A pivot is one less than a power of two,
/// so words and blocks mirror whole. It starts small, as joins and merges need the spare key bits.
struct Pivot {
  RowKey current = (1 << 16) - 1;
  RowKey previous = current;
};

std::uint64_t mirrored_bits(std::uint64_t bits) {
  bits = __builtin_bswap64(bits);
  bits = (bits >> 4 & 0x0f0f0f0f0f0f0f0f) | (bits & 0x0f0f0f0f0f0f0f0f) << 4;
  bits = (bits >> 2 & 0x3333333333333333) | (bits & 0x3333333333333333) << 2;
  return (bits >> 1 & 0x5555555555555555) | (bits & 0x5555555555555555) << 1;
}

RowSet mirrored(const RowSet& rows, RowKey pivot) {
  row_tree::Spans spans;
  for (row_tree::Cursor at = rows.cursor(); at.valid(); at.next()) {
    spans.emplace_back(at.word(), at.end(), at.bits());
  }
  RowSetBuilder result;
  for (const row_tree::Span& span : spans | std::views::reverse) {
    const RowKey first = pivot - row_tree::key_of(span.end() - 1, 63);
    if (span.is_run()) {
      result.add_range(first, span.count());
    } else {
      result.add_bits(first, mirrored_bits(span.bits()));
    }
  }
  return result.finish();
}

Shifts mirrored(const Shifts& shifts, RowKey pivot) {
  Shifts result;
  for (const Shift& shift : shifts.ranges() | std::views::reverse) {
    // A shift may cover absent keys beyond the pivot.
    const RowKey last = std::min(shift.last, pivot - std::max<std::int64_t>(shift.distance, 0));
    if (shift.first <= last) {
      result.add({pivot - last, pivot - shift.first, -shift.distance});
    }
  }
  return result;
}

class ReversedColumn final : public ColumnSource {
public:
  ReversedColumn(ColumnPtr inner, std::shared_ptr<const Pivot> pivot)
      : ColumnSource(inner->type()), inner_(std::move(inner)), pivot_(std::move(pivot)) {}

  [[nodiscard]] bool is_computed() const override { return inner_->is_computed(); }

  [[nodiscard]] Chunk read(Keys keys, Version version) const override {
    const RowKey pivot = version == Version::Current ? pivot_->current : pivot_->previous;
    const std::size_t count = keys.size();
    if (keys.is_range()) {
      static const auto countdown = [] {
        std::array<std::uint32_t, block_rows> rows{};
        std::iota(rows.rbegin(), rows.rend(), 0);
        return rows;
      }();
      return inner_->read(Keys::range(pivot - keys[count - 1], count), version)
          .take(std::span(countdown).last(count));
    }
    Chunk inner_keys(Type::Long, count);
    std::transform(keys.list(), keys.list() + count, inner_keys.mutable_cells<RowKey>().begin(),
                   [pivot](RowKey key) { return pivot - key; });
    return inner_->read(inner_keys.cells<RowKey>(), version);
  }

  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override {
    return std::make_shared<ReversedColumn>(freezer(inner_),
                                            std::make_shared<Pivot>(Pivot{pivot_->current}));
  }

private:
  ColumnPtr inner_;
  std::shared_ptr<const Pivot> pivot_;
};

class Reverse final : public Operator {
public:
  explicit Reverse(const Request& request)
      : Operator(request.environment), parent_(request.parent) {
    std::vector<ColumnPtr> columns = parent_->columns;
    for (ColumnPtr& column : columns) {
      column = std::make_shared<ReversedColumn>(column, pivot_);
    }
    const bool keeps_growth = !parent_->is_ticking() || parent_->growth == Growth::Blink;
    define({parent_->schema, std::move(columns), nullptr,
            keeps_growth ? parent_->growth : Growth::Any});
  }

  [[nodiscard]] bool needs_end_cycle() const override {
    return pivot_->previous != pivot_->current;
  }
  void end_cycle() override { pivot_->previous = pivot_->current; }

private:
  Delta step(const Step& step) override {
    const Delta& in = *step.parents[0];
    const RowSet& all = parent_->rows();
    RowKey& pivot = pivot_->current;
    if (!all.empty() && all.last() > pivot) {
      // With room for the keys to grow fourfold, moving all rows costs a constant for each.
      const std::size_t bits = highest_bit(static_cast<std::uint64_t>(all.last())) + 3;
      pivot = static_cast<RowKey>(low_bits(std::min<std::size_t>(bits, row_key_bits)));
    }
    Delta out{.removed = mirrored(in.removed, pivot_->previous),
              .added = mirrored(in.added, pivot),
              .modified = mirrored(in.modified, pivot),
              .modified_columns = in.modified_columns};
    out.shifts = pivot == pivot_->previous ? mirrored(in.shifts, pivot)
                                           : shifts_between(rows().minus(out.removed),
                                                            mirrored(all.minus(in.added), pivot));
    out.apply_to(rows());
    return out;
  }

  TablePtr parent_;
  std::shared_ptr<Pivot> pivot_ = std::make_shared<Pivot>();
};

} // namespace

OperatorPtr make_reverse(const Request& request) { return std::make_unique<Reverse>(request); }

} // namespace tickgraph
