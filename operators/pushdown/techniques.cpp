#include "operators/pushdown/techniques.hpp"

#include <tickgraph/error.hpp>

#include <array>

namespace tickgraph {
namespace {

Verdicts for_all(const Zone& zone, Verdict verdict) {
  const RowSet keys =
      RowSet::range(zone.first, static_cast<std::size_t>(zone.last - zone.first) + 1);
  return {verdict == Verdict::Yes ? keys : RowSet(), verdict == Verdict::No ? keys : RowSet()};
}

Verdicts by_constant(const Trial& trial, const Zone& zone) {
  const auto value = zone.source->constant(zone.part);
  return value ? for_all(zone, trial.condition.on_values(Chunk::repeat(*value, 1))) : Verdicts();
}

Verdicts by_statistics(const Trial& trial, const Zone& zone) {
  const auto bounds = zone.source->bounds(zone.part);
  return bounds ? for_all(zone, trial.condition.within(*bounds)) : Verdicts();
}

Verdicts by_dictionary(const Trial& trial, const Zone& zone) {
  const auto rows = static_cast<double>(zone.count_in(trial.rows));
  const auto entries = zone.source->dictionary(
      zone.part, static_cast<std::size_t>(trial.settings.dictionary_for_where_threshold * rows));
  return entries ? for_all(zone, trial.condition.on_values(*entries)) : Verdicts();
}

/// Halves sorted rows until the values at the two ends of each part decide it.
class Bisection {
public:
  explicit Bisection(const Trial& trial) : trial_(trial) {}

  Verdicts run(std::size_t first, std::size_t last) {
    decide(probe(first), probe(last));
    return {yes_.finish(), no_.finish()};
  }

private:
  struct Probe {
    std::size_t position;
    RowKey key;
    Value value;
  };

  [[nodiscard]] Probe probe(std::size_t position) const {
    const RowKey key = trial_.rows.at(position);
    return {position, key, trial_.column.read(Keys::range(key, 1), Version::Current).value(0)};
  }

  [[nodiscard]] Verdict between(const Value& one, const Value& other) const {
    if (is_ordinary(one) && is_ordinary(other)) {
      return trial_.condition.within(is_below(other, one) ? ValueBounds{other, one}
                                                          : ValueBounds{one, other});
    }
    // Nulls lie together, and so do NaNs.
    return one == other ? trial_.condition.within({{}, {}, one.is_null(), !one.is_null()})
                        : Verdict::Maybe;
  }

  void decide(const Probe& first, const Probe& last) {
    const Verdict verdict = between(first.value, last.value);
    if (verdict != Verdict::Maybe) {
      (verdict == Verdict::Yes ? yes_ : no_)
          .add_range(first.key, static_cast<std::size_t>(last.key - first.key) + 1);
    } else if (first.value != last.value && halvings_left_ > 0) {
      --halvings_left_;
      const std::size_t middle = first.position + (last.position - first.position) / 2;
      decide(first, probe(middle));
      decide(probe(middle + 1), last);
    }
  }

  const Trial& trial_;
  /// Enough for every edge, null and NaN. A part that does not compare would be halved for ever.
  std::size_t halvings_left_ =
      (trial_.condition.edge_count() + 1) * 2 * std::bit_width(trial_.rows.size());
  RowSetBuilder yes_;
  RowSetBuilder no_;
};

Verdicts by_order(const Trial& trial, const Zone& zone) {
  // With a long list of values, testing each row is quicker.
  constexpr std::size_t free_edges = 16;
  constexpr std::size_t rows_per_edge = 4096;
  const std::size_t count = zone.count_in(trial.rows);
  if (trial.condition.edge_count() > free_edges + count / rows_per_edge) {
    return {};
  }
  const std::size_t first = trial.rows.rank(zone.first);
  return Bisection(trial).run(first, first + count - 1);
}

bool uses_order(const Settings& settings) { return !settings.disable_where_pushdown_sorted_column; }

constexpr std::array<Technique, 6> all_techniques = {{
    {"partition", [](const Settings&) { return true; },
     [](const Condition&, const Zone& zone) {
       return zone.source != nullptr && zone.source->constant(zone.part);
     },
     by_constant},
    {"sorted_column", uses_order,
     [](const Condition& condition, const Zone& zone) {
       return zone.source == nullptr && condition.compares();
     },
     by_order},
    {"data_index",
     [](const Settings& settings) {
       return settings.use_data_index_for_where && !settings.disable_where_pushdown_data_index &&
              settings.data_index_for_where_threshold > 0;
     },
     nullptr, nullptr},
    {"statistics",
     [](const Settings& settings) {
       return !settings.disable_where_pushdown_parquet_row_group_metadata;
     },
     [](const Condition& condition, const Zone& zone) {
       return zone.source != nullptr && condition.compares() &&
              zone.source->has_statistics(zone.part);
     },
     by_statistics},
    {"sorted_row_group", uses_order,
     [](const Condition& condition, const Zone& zone) {
       return zone.source != nullptr && condition.compares() && zone.source->is_sorted(zone.part);
     },
     by_order, true},
    {"dictionary",
     [](const Settings& settings) {
       return !settings.disable_where_pushdown_dictionary &&
              settings.dictionary_for_where_threshold > 0;
     },
     [](const Condition&, const Zone& zone) {
       return zone.source != nullptr && zone.source->has_dictionary(zone.part);
     },
     by_dictionary, true},
}};

} // namespace

std::span<const Technique> techniques() { return all_techniques; }

} // namespace tickgraph
