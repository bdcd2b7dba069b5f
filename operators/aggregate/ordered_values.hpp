#pragma once

#include "operators/keys/ordered_word.hpp"
#include "storage/cells.hpp"

#include <tickgraph/chunk.hpp>

#include <algorithm>
#include <array>
#include <memory>

// Aggregators that order values keep them as words or as strings, so two copies serve all types.

namespace tickgraph {

/// The values of a chunk of up to `block_rows` rows, in the form in which a `T` is kept.
template <class T> class OrderedValues {
  static constexpr bool is_text = std::is_same_v<T, std::string>;

public:
  // NOLINTNEXTLINE(*-member-init)
  explicit OrderedValues(Chunk chunk) : chunk_(std::move(chunk)) {
    if constexpr (!is_text) {
      visit_cell(chunk_.type(), [this]<class Cell>(Cell) {
        std::ranges::transform(chunk_.cells<Cell>(), words_.begin(),
                               [](Cell cell) { return ordered_word(cell); });
      });
    }
  }

  [[nodiscard]] bool is_null(std::size_t row) const { return chunk_.is_null(row); }
  /// Of a row that is not null.
  [[nodiscard]] bool is_nan(std::size_t row) const {
    return !is_text && words_[row] == nan_word && chunk_.type().is_floating();
  }
  [[nodiscard]] auto operator[](std::size_t row) const {
    if constexpr (is_text) {
      return chunk_.text(row);
    } else {
      return words_[row];
    }
  }

private:
  Chunk chunk_;
  std::array<std::uint64_t, is_text ? 1 : block_rows> words_;
};

/// What stands for a kept `T` without copying it.
template <class T>
using OrderedView = std::conditional_t<std::is_same_v<T, std::string>, std::string_view, T>;

/// `value_at(index)` gives an optional word or string view.
template <class ValueAt> Chunk chunk_of_ordered(Type type, std::size_t size, ValueAt value_at) {
  const auto dictionary = type.is_coded() ? std::make_shared<Dictionary>() : nullptr;
  Chunk chunk(type, size, dictionary);
  const auto fill = [&]<class Cell>(Cell zero, auto cell_of) {
    const auto cells = chunk.mutable_cells<Cell>();
    for (std::size_t index = 0; index < size; ++index) {
      const auto value = value_at(index);
      cells[index] = value ? cell_of(*value) : zero;
      if (!value) {
        chunk.set_null(index);
      }
    }
  };
  if constexpr (std::is_integral_v<typename decltype(value_at(0))::value_type>) {
    visit_cell(type, [&]<class Cell>(Cell zero) {
      fill(zero, [](std::uint64_t word) { return cell_of_word<Cell>(word); });
    });
  } else {
    fill(std::uint32_t{}, [&](std::string_view text) { return dictionary->append(text); });
  }
  return chunk;
}

/// An `Of<std::string>` for a coded type, otherwise an `Of<std::uint64_t>`.
template <class Base, template <class> class Of, class... Arguments>
std::unique_ptr<Base> make_ordered(Type type, const Arguments&... arguments) {
  if (type.is_coded()) {
    return std::make_unique<Of<std::string>>(arguments...);
  }
  return std::make_unique<Of<std::uint64_t>>(arguments...);
}

} // namespace tickgraph
