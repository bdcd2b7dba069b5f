#pragma once

#include <tickgraph/buffer.hpp>
#include <tickgraph/dictionary.hpp>
#include <tickgraph/value.hpp>

#include <cassert>
#include <cstdint>
#include <span>
#include <string_view>

namespace tickgraph {

/// The rows in a block of a column, and the most in a chunk that the engine passes around.
inline constexpr std::size_t block_rows = 4096;

/// Consecutive values of one type: an array of cells (see `Type::Scalar`) and a validity bitmap.
/// Copies share their memory, so only the code that allocated a chunk writes to it, before passing
/// it on. The cell under a null is arbitrary, except that a code is always in its dictionary.
class Chunk {
public:
  Chunk() = default;
  /// Has unset cells and no nulls. A coded type needs its `dictionary`.
  Chunk(Type type, std::size_t size, DictionaryPtr dictionary = nullptr);
  /// Shares the cells from `offset` on. `validity`, which may be empty, starts at the first row.
  Chunk(Type type, std::size_t size, Buffer cells, std::size_t offset, Buffer validity,
        DictionaryPtr dictionary);

  /// `size` copies of `value`, in its type.
  static Chunk repeat(const Value& value, std::size_t size);
  /// Converts the values to `type`, as `Value::to` does.
  static Chunk of(Type type, std::span<const Value> values);
  /// The rows of all `parts`, which have `type`, in order.
  static Chunk concat(Type type, std::span<const Chunk> parts);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  template <class T> [[nodiscard]] std::span<const T> cells() const {
    assert(sizeof(T) == type_.width());
    return {cells_.data<T>() + offset_, size_};
  }
  template <class T> [[nodiscard]] std::span<T> mutable_cells() {
    assert(sizeof(T) == type_.width());
    return {cells_.data<T>() + offset_, size_};
  }

  /// Bit `row % 64` of word `row / 64` is set where the row has a value; bits past the end are
  /// arbitrary. A null pointer means that every row has one.
  [[nodiscard]] const std::uint64_t* validity() const { return validity_.data<std::uint64_t>(); }
  /// A bitmap of this chunk's own: all ones if it had none, and a copy if it was shared.
  std::uint64_t* mutable_validity();
  [[nodiscard]] bool is_null(std::size_t row) const {
    return validity_ && (validity()[row / 64] >> (row % 64) & 1) == 0;
  }
  void set_null(std::size_t row) { mutable_validity()[row / 64] &= ~(1ULL << (row % 64)); }
  /// Makes null every row that is null in `other`, which has the same size.
  void add_nulls_of(const Chunk& other);

  [[nodiscard]] const DictionaryPtr& dictionary() const { return dictionary_; }
  /// The dictionary entry of a row of a coded type.
  [[nodiscard]] std::string_view text(std::size_t row) const {
    return (*dictionary_)[cells<std::uint32_t>()[row]];
  }
  [[nodiscard]] Value value(std::size_t row) const;

  /// Shares the cells.
  [[nodiscard]] Chunk slice(std::size_t first, std::size_t count) const;
  /// Copies the cells of `rows`, in that order.
  [[nodiscard]] Chunk take(std::span<const std::uint32_t> rows) const;
  /// The same cells read as another type of the same width.
  [[nodiscard]] Chunk reinterpret(Type type) const;

  /// The memory under `cells`, if the chunk is the whole of it; a column adopts such a block.
  [[nodiscard]] const Buffer* whole_buffer() const;

private:
  Type type_;
  std::size_t size_ = 0;
  std::size_t offset_ = 0;
  Buffer cells_;
  Buffer validity_;
  DictionaryPtr dictionary_;
};

} // namespace tickgraph
