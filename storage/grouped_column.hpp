#pragma once

#include "storage/column_source.hpp"
#include "storage/row_list.hpp"

#include <atomic>

namespace tickgraph {

/// Which rows of a table each group has, now and when the cycle began.
class GroupRows {
public:
  using Id = std::uint32_t;

  struct Group {
    RowList rows;
    /// The part of `rows` that its vectors show.
    std::size_t first = 0;
    std::size_t size = 0;
    /// Where `ungroup` puts the first element. A window that slides moves this and not its rows.
    std::size_t origin = 0;
    /// While this stays the same, and is not 0, the group only grew at its end.
    std::uint64_t lineage = 0;
  };

  /// Which elements are as they were, in their places from the origin on.
  struct Difference {
    /// The leading elements that stand for the same rows.
    std::size_t same_rows = 0;
    /// Those among them whose values changed, ascending.
    Array<std::size_t> revalued{};
  };

  void reserve(std::size_t bound);
  [[nodiscard]] const Group& get(Id id, Version version) const {
    return version == Version::Previous && id < replaced_at_.size() && replaced_at_[id] != 0
               ? replaced_[replaced_at_[id] - 1].before
               : pages_[id / page_groups]->groups[id % page_groups];
  }
  /// Null if the group was not replaced in this cycle.
  [[nodiscard]] const Difference* difference(Id id) const {
    return replaced_at_[id] != 0 ? &replaced_[replaced_at_[id] - 1].difference : nullptr;
  }
  /// At most once a cycle for each group.
  void replace(Id id, Group group, Difference difference);

  [[nodiscard]] bool needs_end_cycle() const { return !replaced_.empty(); }
  void end_cycle();
  [[nodiscard]] std::shared_ptr<const GroupRows> frozen() const;

private:
  static constexpr std::size_t page_groups = 64;

  struct Page {
    /// The number of freezes before it was made. A later one shares it.
    std::uint64_t freezes;
    std::array<Group, page_groups> groups{};
  };

  struct Replaced {
    Id id;
    Group before;
    Difference difference;
  };

  Array<std::shared_ptr<Page>> pages_;
  mutable std::atomic<std::uint64_t> freezes_ = 0;
  Array<Replaced> replaced_;
  /// By id: the index in `replaced_` plus one, or 0.
  Array<std::uint32_t> replaced_at_;
};

/// For each group, a vector of another table's values. It stores none, so a group grows at the cost
/// of the new rows. `read` packs them; `Vectors` reads parts without packing.
class GroupedColumn final : public ColumnSource {
public:
  /// `ids` gives each row's group, as an int.
  GroupedColumn(ColumnPtr values, ColumnPtr ids, std::shared_ptr<const GroupRows> groups)
      : ColumnSource(Type::vector_of(values->type())), values_(std::move(values)),
        ids_(std::move(ids)), groups_(std::move(groups)) {}

  /// A snapshot's reader does the packing, and the graph does not wait for it.
  [[nodiscard]] bool is_computed() const override { return true; }
  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override {
    return std::make_shared<GroupedColumn>(freezer(values_), freezer(ids_), groups_->frozen());
  }

private:
  friend class Vectors;

  ColumnPtr values_;
  ColumnPtr ids_;
  std::shared_ptr<const GroupRows> groups_;
};

} // namespace tickgraph
