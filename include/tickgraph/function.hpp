#pragma once

#include <tickgraph/chunk.hpp>

#include <functional>
#include <optional>
#include <tuple>
#include <utility>

namespace tickgraph {

enum class Purity : std::uint8_t {
  /// Equal arguments give equal results. Calls may be skipped, repeated, or shared between tables.
  Pure,
  /// It is called for each row that is computed. Views refuse it, and its tables are not memoized.
  Impure,
};

/// A function of the host's that formulas can call; see `Runtime::register_function`.
/// It is called from several threads at once, and in no order. If it throws, the table fails, or
/// for a view, the read. A snapshot of a view calls it when read, even after the runtime has gone.
struct Function {
  std::vector<Type> parameters;
  Type result;
  Purity purity;
  /// Gets a chunk of `rows` rows for each parameter, nulls included, and returns as many results.
  std::function<Chunk(std::span<const Chunk> arguments, std::size_t rows)> evaluate;
};

namespace detail {

template <class T> struct CellOf {
  static constexpr bool is_text =
      std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;
  static constexpr bool is_time = std::is_same_v<T, Instant> || std::is_same_v<T, Duration>;
  static_assert(is_text || is_time || std::is_signed_v<T> || std::is_same_v<T, bool>,
                "use bool, a signed number, a string, Instant, Duration, or an optional of one");
  using Cell = std::conditional_t<is_time, std::int64_t, T>;

  static Type type() { return Value(T{}).type(); }
  static bool is_missing(const Chunk& chunk, std::size_t row) { return chunk.is_null(row); }

  static T read(const Chunk& chunk, std::size_t row) {
    if constexpr (is_text) {
      return T(chunk.text(row));
    } else if constexpr (is_time) {
      return T(Duration(chunk.cells<Cell>()[row]));
    } else if constexpr (std::is_same_v<T, bool>) {
      return chunk.cells<std::int8_t>()[row] != 0;
    } else {
      return chunk.cells<Cell>()[row];
    }
  }

  static void write(Chunk& chunk, std::size_t row, const T& value, Dictionary* texts) {
    if constexpr (is_text) {
      chunk.mutable_cells<std::uint32_t>()[row] = texts->append(value);
    } else if constexpr (is_time) {
      chunk.mutable_cells<Cell>()[row] = (value - T{}).count();
    } else {
      chunk.mutable_cells<Cell>()[row] = value;
    }
  }
};

template <class T> struct CellOf<std::optional<T>> {
  static Type type() { return CellOf<T>::type(); }
  static bool is_missing(const Chunk& /*chunk*/, std::size_t /*row*/) { return false; }

  static std::optional<T> read(const Chunk& chunk, std::size_t row) {
    return chunk.is_null(row) ? std::nullopt : std::optional(CellOf<T>::read(chunk, row));
  }

  static void write(Chunk& chunk, std::size_t row, const std::optional<T>& value,
                    Dictionary* texts) {
    CellOf<T>::write(chunk, row, value.value_or(T{}), texts);
    if (!value) {
      chunk.set_null(row);
    }
  }
};

template <class Callable, class Result, class... Parameters, std::size_t... Index>
Function per_value(Callable callable, Purity purity, std::index_sequence<Index...> /*indexes*/) {
  const auto evaluate = [callable = std::move(callable)](
                            [[maybe_unused]] std::span<const Chunk> arguments, std::size_t rows) {
    const Type type = CellOf<Result>::type();
    const auto texts = type.is_coded() ? std::make_shared<Dictionary>() : nullptr;
    Chunk results(type, rows, texts);
    for (std::size_t row = 0; row < rows; ++row) {
      if ((CellOf<Parameters>::is_missing(arguments[Index], row) || ...)) {
        CellOf<Result>::write(results, row, Result{}, texts.get());
        results.set_null(row);
      } else {
        CellOf<Result>::write(results, row,
                              callable(CellOf<Parameters>::read(arguments[Index], row)...),
                              texts.get());
      }
    }
    return results;
  };
  return {{CellOf<Parameters>::type()...}, CellOf<Result>::type(), purity, evaluate};
}

} // namespace detail

/// A `Function` that calls `callable` for each row, with the types of its signature. A null
/// argument gives null without a call, unless that parameter is a `std::optional`.
template <class Callable> Function per_value(Callable callable, Purity purity) {
  return
      [&]<class Result, class... Parameters>(std::function<Result(Parameters...)>* /*signature*/) {
        return detail::per_value<Callable, std::decay_t<Result>, std::decay_t<Parameters>...>(
            std::move(callable), purity, std::index_sequence_for<Parameters...>());
      }(static_cast<decltype(std::function(callable))*>(nullptr));
}

} // namespace tickgraph
