#pragma once

#include "base/bits.hpp"
#include "operators/window/window.hpp"

#include <tickgraph/chunk.hpp>

#include <string>

namespace tickgraph::window {

enum class Presence : std::uint8_t { Null, Value, Overflow };

/// A long, a double or a string, which may be missing.
template <class T> struct Cell {
  T value{};
  Presence presence = Presence::Null;

  static Cell of(T value) { return {std::move(value), Presence::Value}; }
  explicit operator bool() const { return presence == Presence::Value; }
};

/// Reads the cells of a kernel's inputs, by slot.
template <class Item> class Reader;

template <class T> class Reader<Cell<T>> {
public:
  explicit Reader(std::span<const Chunk> inputs) : valid_(inputs[0].validity()) {
    cells_ = inputs[0].cells<Stored>().data();
    entries_ = is_text ? inputs[0].dictionary()->entries() : nullptr;
  }

  Cell<T> operator[](std::size_t slot) const {
    const bool present = valid_ == nullptr || test_bit(valid_, slot);
    if constexpr (is_text) {
      return present ? Cell<T>::of(T(entries_[cells_[slot]])) : Cell<T>();
    } else {
      return {cells_[slot], static_cast<Presence>(present)};
    }
  }

private:
  static constexpr bool is_text = std::is_same_v<T, std::string>;
  using Stored = std::conditional_t<is_text, std::uint32_t, T>;

  const std::uint64_t* valid_;
  const Stored* cells_ = nullptr;
  const std::string_view* entries_ = nullptr;
};

template <class First, class Second> class Reader<std::pair<First, Second>> {
public:
  explicit Reader(std::span<const Chunk> inputs) : first_(inputs), second_(inputs.subspan(1)) {}

  std::pair<First, Second> operator[](std::size_t slot) const {
    return {first_[slot], second_[slot]};
  }

private:
  Reader<First> first_;
  Reader<Second> second_;
};

/// Takes a kernel's results into consecutive slots of a chunk that other threads may be filling
/// too. So nulls are only listed.
struct Results {
  Chunk* chunk;
  /// That of the chunk, if it is coded.
  Dictionary* dictionary;
  std::size_t next;
  Array<std::size_t> nulls{};
  Array<std::size_t> overflows{};

  /// Adds `compute(index)`, which is a `Cell`, for each index below `count`.
  template <class Compute> void add(std::size_t count, Compute compute) {
    using T = decltype(compute(0).value);
    constexpr bool is_text = std::is_same_v<T, std::string>;
    const std::size_t first = std::exchange(next, next + count);
    auto* const cells =
        chunk->mutable_cells<std::conditional_t<is_text, std::uint32_t, T>>().data() + first;
    for (std::size_t index = 0; index < count; ++index) {
      const Cell<T> cell = compute(index);
      if constexpr (is_text) {
        const bool repeats = index > 0 && (*dictionary)[cells[index - 1]] == cell.value;
        cells[index] = repeats ? cells[index - 1] : dictionary->append(cell.value);
      } else {
        cells[index] = cell.value;
      }
      if (!cell) [[unlikely]] {
        add_missing(first + index, cell.presence);
      }
    }
  }

  void add_missing(std::size_t slot, Presence presence);
};

/// A chunk of results that several `Results` fill.
class Sheet {
public:
  /// It uses `cells` if they are given.
  Sheet(Type type, std::size_t size, const Buffer& cells = {});

  [[nodiscard]] const Chunk& chunk() const { return chunk_; }
  Results results_from(std::size_t slot) { return {&chunk_, dictionary_.get(), slot}; }
  /// For one thread at a time, once `results` is filled.
  void set_nulls(const Results& results);

private:
  std::shared_ptr<Dictionary> dictionary_;
  Chunk chunk_;
};

/// Computes one function for all groups, and keeps what it needs to go on when rows are appended.
class Kernel {
public:
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  /// Of its results: long, double or a coded type.
  [[nodiscard]] Type type() const { return type_; }

  virtual void reserve(std::size_t id_bound) = 0;
  virtual void reserve_checkpoints(std::size_t /*bound*/) {}
  virtual void forget(GroupId group) = 0;
  /// Threads may take different groups at once.
  virtual void run(const Sweep& sweep, std::span<const Chunk> inputs, Results& revised,
                   Results& fresh) = 0;

protected:
  explicit Kernel(Type type) : type_(type) {}

private:
  Type type_;
};

using KernelPtr = std::unique_ptr<Kernel>;

} // namespace tickgraph::window
