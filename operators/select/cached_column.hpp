#pragma once

#include "operators/bound_formula.hpp"
#include "recycler/recyclers.hpp"

namespace tickgraph {

/// The column of a view that remembers its formula's result for each distinct tuple of inputs.
/// Frozen copies share what it remembers, so any thread may read it.
class CachedColumn final : public ColumnSource {
public:
  class Cache;

  CachedColumn(const BoundFormula& formula, std::shared_ptr<const Recyclers> recyclers);
  CachedColumn(BoundFormula formula, std::shared_ptr<Cache> cache);

  /// Forgets all results once they far outnumber the table's `rows`, and so are mostly dead.
  void fit_to(std::size_t rows) const;

  [[nodiscard]] bool is_computed() const override { return true; }
  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override;

private:
  BoundFormula formula_;
  std::shared_ptr<Cache> cache_;
};

} // namespace tickgraph
