#pragma once

#include "operators/operator.hpp"

namespace tickgraph {

class CellMap;
class CellRanks;

/// A column that select or update stores: under its rows' keys, or in dense cells behind a
/// redirection.
class StoredColumn final : public ColumnSource {
public:
  explicit StoredColumn(std::shared_ptr<ArrayColumn> cells)
      : ColumnSource(cells->type()), cells_(std::move(cells)) {}

  [[nodiscard]] const std::shared_ptr<ArrayColumn>& cells() const { return cells_; }
  void write(Keys keys, const Chunk& values, Cells cells);

  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override;

private:
  friend class Placement;

  /// Calls `use` with the cells of `keys`.
  template <class Use> auto with_cells(Keys keys, Version version, Use use) const;

  std::shared_ptr<ArrayColumn> cells_;
  /// At most one is set.
  std::shared_ptr<const CellRanks> ranks_;
  ColumnPtr map_;
};

/// Whether it has cells of its own, and reads through no other column.
bool is_stored(const ColumnPtr& column);

/// Decides where the stored columns of one table keep their rows. They begin under the rows' keys,
/// where the operator looks after them, and are redirected for good once that would waste memory.
class Placement {
public:
  /// With `always_redirects`, a ticking table waits only for the first gap in its keys.
  Placement(EnvironmentPtr environment, TablePtr parent, bool always_redirects)
      : environment_(std::move(environment)), parent_(std::move(parent)),
        always_redirects_(always_redirects) {}

  std::shared_ptr<StoredColumn> add(std::shared_ptr<ArrayColumn> by_key);

  /// For a static parent: stores rows by position if their keys are too sparse, and says if so.
  bool rank_if_sparse();
  /// Begins a cycle. If the columns are redirected, it finds cells for the added rows and returns
  /// whether those may be used.
  std::optional<Cells> follow(const Delta& delta);

  [[nodiscard]] bool needs_end_cycle() const { return map_ != nullptr; }
  void end_cycle();

private:
  bool has_scattered(const Delta& delta);
  /// Moves `rows`, which are all that the columns hold, behind a map.
  void redirect(const RowSet& rows);
  [[nodiscard]] std::shared_ptr<ArrayColumn> dense_column(Type type) const;

  EnvironmentPtr environment_;
  TablePtr parent_;
  bool always_redirects_;
  std::vector<std::shared_ptr<StoredColumn>> columns_;
  bool is_ranked_ = false;
  std::shared_ptr<CellMap> map_;
  /// How many more keys may arrive before it looks at all the rows again.
  std::int64_t arrivals_to_check_ = 0;
};

} // namespace tickgraph
