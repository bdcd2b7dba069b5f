#pragma once

#include "storage/keys.hpp"

#include <map>
#include <memory>

namespace tickgraph {

/// Which values to read. Outside a cycle the two are the same.
enum class Version : std::uint8_t { Current, Previous };

class Freezer;

/// A column's values by row key. Its owner writes it during its own turn in a cycle; descendants
/// read it afterwards, on any number of threads. Everyone else reads a frozen copy.
class ColumnSource {
public:
  explicit ColumnSource(Type type) : type_(type) {}
  ColumnSource(const ColumnSource&) = delete;
  ColumnSource& operator=(const ColumnSource&) = delete;
  virtual ~ColumnSource() = default;

  [[nodiscard]] Type type() const { return type_; }

  /// Whether reading it runs a formula.
  [[nodiscard]] virtual bool is_computed() const { return false; }

  /// The values of 1 to `block_rows` rows that the table has in that version.
  [[nodiscard]] virtual Chunk read(Keys keys, Version version) const = 0;
  /// A copy of the current values that never changes. It pins blocks and copies no cells.
  [[nodiscard]] virtual std::shared_ptr<const ColumnSource> freeze(Freezer& freezer) const = 0;

private:
  Type type_;
};

using ColumnPtr = std::shared_ptr<const ColumnSource>;

/// Freezes each source once, however many columns read through it.
class Freezer {
public:
  ColumnPtr operator()(const ColumnPtr& source) {
    ColumnPtr& frozen = frozen_[source.get()];
    if (!frozen) {
      frozen = source->freeze(*this);
    }
    return frozen;
  }

private:
  std::map<const ColumnSource*, ColumnPtr> frozen_;
};

} // namespace tickgraph
