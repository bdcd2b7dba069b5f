#pragma once

#include "storage/table_data.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <optional>

// The columns of merged constituents. Each constituent has a slot of 2^bits row keys, and its rows
// lie there either at their own keys or at their positions.

namespace tickgraph {

struct SlotLayout {
  int bits = 32;
  bool by_position = false;
};

/// An item for each slot. In a cycle that lays the slots out anew, the old ones stay readable.
template <class Item> class Slots {
public:
  struct State {
    SlotLayout layout{};
    boost::unordered_flat_map<RowKey, Item> items{};
  };

  [[nodiscard]] const State& in(Version version) const {
    return version == Version::Previous && before_ ? *before_ : now;
  }
  void lay_out(SlotLayout layout) { before_ = std::exchange(now, {layout}); }
  void end_cycle(std::span<const RowKey> vacated) {
    before_.reset();
    for (const RowKey slot : vacated) {
      now.items.erase(slot);
    }
  }

  State now;

private:
  std::optional<State> before_;
};

/// For each merged row, its key in its constituent.
class SlottedKeys final : public ColumnSource {
public:
  struct Rows {
    std::shared_ptr<const TrackedRows> tracked;
    /// If rows are laid out by position and do not only append, those of the last cycle.
    std::optional<RowSet> before{};
  };

  SlottedKeys() : ColumnSource(Type::Long) {}

  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override;

  Slots<Rows> slots;
};

/// A column of which each constituent has its own.
class SlottedColumn final : public ColumnSource {
public:
  SlottedColumn(const ColumnSource& model, ColumnPtr inner_keys)
      : ColumnSource(model.type()), is_computed_(model.is_computed()),
        inner_keys_(std::move(inner_keys)) {}

  [[nodiscard]] bool is_computed() const override { return is_computed_; }
  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override;

  Slots<ColumnPtr> slots;

private:
  bool is_computed_;
  ColumnPtr inner_keys_;
};

} // namespace tickgraph
