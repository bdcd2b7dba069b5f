#pragma once

#include "operators/join/left_keys.hpp"
#include "operators/join/longs.hpp"

namespace tickgraph {

/// The right rows of each key of a cross join, laid out in columns, so that readers get previous
/// values and frozen copies as from any other.
class MatchLists {
public:
  explicit MatchLists(const Environment& environment)
      : starts_(environment), entries_(environment) {}

  /// By id: where its list starts in `entries`, or null if it is empty.
  [[nodiscard]] ColumnPtr starts() const { return starts_.column(); }
  [[nodiscard]] ColumnPtr entries() const { return entries_.column(); }

  /// Notes that `part` has made its key's list `rows`. No row before the one with rank
  /// `first_change` came or went.
  void follow(const GroupDelta& part, const KeyRows& rows, std::size_t first_change);
  /// Shows the changes to readers, and gives a start to each id below `id_bound`.
  void flush(const Step& step, std::size_t id_bound);

  [[nodiscard]] bool needs_end_cycle() const;
  void end_cycle();

private:
  /// A stretch of `entries` whose capacity is a power of two, or none.
  struct Region {
    std::size_t start = 0;
    std::size_t capacity = 0;
  };

  Region allocate(std::size_t size);

  Longs starts_;
  Longs entries_;
  Array<Region> regions_;
  /// The starts of unused regions, by the logarithm of their capacity.
  std::array<Array<std::size_t>, 64> unused_;
  std::size_t end_ = 0;
};

/// The two rows of each pair of a cross join, worked out from the pair's own key: the left row's
/// key, followed by `bits` for the index in its list of matches.
class PairRows final : public ColumnSource {
public:
  struct Bits {
    int current = 0;
    int previous = 0;
  };

  /// The left rows.
  explicit PairRows(std::shared_ptr<const Bits> bits)
      : ColumnSource(Type::Long), bits_(std::move(bits)) {}
  /// The right rows. `starts` has the start in `entries` for each left row.
  PairRows(std::shared_ptr<const Bits> bits, ColumnPtr starts, ColumnPtr entries)
      : ColumnSource(Type::Long), bits_(std::move(bits)), starts_(std::move(starts)),
        entries_(std::move(entries)) {}

  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override;

private:
  std::shared_ptr<const Bits> bits_;
  ColumnPtr starts_;
  ColumnPtr entries_;
};

} // namespace tickgraph
