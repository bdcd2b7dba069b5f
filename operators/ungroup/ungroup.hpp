#pragma once

#include "operators/operator.hpp"
#include "storage/vectors.hpp"

namespace tickgraph {

/// A row for each element of each row's vectors. Its key is the parent's, shifted left by the
/// base, plus the element's index, so its columns store nothing and read through that.
class Ungroup final : public Operator {
public:
  struct Options {
    /// The vector columns to expand.
    std::vector<std::size_t> columns;
    /// Whether vectors of one row may differ in size.
    bool pads = false;
    std::size_t minimum_base = 0;
    /// How many of the parent's last columns the result leaves out.
    std::size_t hidden_columns = 0;
  };

  struct Base {
    std::size_t current;
    std::size_t previous;
  };

  Ungroup(const EnvironmentPtr& environment, TablePtr parent, Options options);

  [[nodiscard]] bool needs_end_cycle() const override { return base_->previous != base_->current; }
  void end_cycle() override { base_->previous = base_->current; }

private:
  /// The places that a row of the parent fills.
  struct Extent {
    RowKey row;
    std::size_t first;
    std::size_t end;
  };

  Delta step(const Step& step) override;
  [[nodiscard]] Array<Extent> extents_of(const RowSet& rows, Version version) const;
  void fit_base(std::span<const Extent> added, std::span<const Extent> modified);
  [[nodiscard]] Shifts shifts_for(const Delta& in) const;
  void follow_modified(const Delta& in, std::span<const Extent> now, Delta& out) const;

  TablePtr parent_;
  Options options_;
  std::shared_ptr<Base> base_;
};

} // namespace tickgraph
