#pragma once

#include "operators/formula/functions.hpp"

#include <optional>
#include <tuple>

// Makes a kernel of a function of one row. The C++ signature gives the formula types:
// - a row with a null argument is null, unless that parameter is a `std::optional`;
// - an empty `std::optional` result is null, and an `Error` fails the row;
// - a parameter `T&` is a string argument made into a `T`, once if it is constant;
// - a last parameter `std::string&` is no argument, but room for a `std::string_view` result.

namespace tickgraph::formula {

template <Type::Scalar scalar, class T, class Stored = T> struct PlainCell {
  using Cell = Stored;
  static constexpr Type type = scalar;
  static T load(Cell cell) { return static_cast<T>(cell); }
  static Cell store(T value) { return static_cast<Cell>(value); }
};

template <Type::Scalar scalar, class T, class Stored> struct TimePointCell {
  using Cell = Stored;
  static constexpr Type type = scalar;
  static T load(Cell cell) { return T(typename T::duration(cell)); }
  static Cell store(T value) { return static_cast<Cell>(value.time_since_epoch().count()); }
};

/// How a C++ type lies in a chunk.
template <class T> struct CellOf;
template <> struct CellOf<bool> : PlainCell<Type::Bool, bool, std::int8_t> {};
template <> struct CellOf<std::int8_t> : PlainCell<Type::Byte, std::int8_t> {};
template <> struct CellOf<std::int16_t> : PlainCell<Type::Short, std::int16_t> {};
template <> struct CellOf<std::int32_t> : PlainCell<Type::Int, std::int32_t> {};
template <> struct CellOf<std::int64_t> : PlainCell<Type::Long, std::int64_t> {};
template <> struct CellOf<float> : PlainCell<Type::Float, float> {};
template <> struct CellOf<double> : PlainCell<Type::Double, double> {};
template <> struct CellOf<char32_t> : PlainCell<Type::Char, char32_t, std::int32_t> {};
template <> struct CellOf<Instant> : TimePointCell<Type::Instant, Instant, std::int64_t> {};
template <> struct CellOf<Date> : TimePointCell<Type::Date, Date, std::int32_t> {};
template <> struct CellOf<Duration> : PlainCell<Type::Duration, Duration, std::int64_t> {
  static Cell store(Duration value) { return value.count(); }
};
template <> struct CellOf<TimeOfDay> : PlainCell<Type::TimeOfDay, TimeOfDay, std::int64_t> {
  static TimeOfDay load(Cell cell) { return {Duration(cell)}; }
  static Cell store(TimeOfDay value) { return value.since_midnight.count(); }
};
template <> struct CellOf<std::string_view> : PlainCell<Type::String, std::uint32_t> {};
template <> struct CellOf<std::string> : CellOf<std::string_view> {};
template <class T> struct CellOf<std::optional<T>> : CellOf<T> {};

template <class T> inline constexpr bool is_optional = false;
template <class T> inline constexpr bool is_optional<std::optional<T>> = true;

template <class T> class Reader {
public:
  static void declare(Parameters& parameters) { parameters.emplace_back(CellOf<T>::type); }

  Reader(const KernelInput& input, std::size_t index)
      : cells_(input[index].cells<Cell>().data()),
        row_mask_(is_scalar(input[index]) ? 0 : all_bits),
        entries_(is_text ? input[index].dictionary()->entries() : nullptr) {}

  T operator()(std::size_t row) const {
    if constexpr (is_text) {
      return entries_[cells_[row & row_mask_]];
    } else {
      return CellOf<T>::load(cells_[row & row_mask_]);
    }
  }

private:
  using Cell = typename CellOf<T>::Cell;
  static constexpr bool is_text = std::is_same_v<T, std::string_view>;

  const Cell* cells_;
  std::size_t row_mask_;
  const std::string_view* entries_;
};

template <class T> class Reader<std::optional<T>> : public Reader<T> {
public:
  Reader(const KernelInput& input, std::size_t index)
      : Reader<T>(input, index), values_(input[index]) {}

  std::optional<T> operator()(std::size_t row) const {
    if (values_.is_null(row_in(values_, row))) {
      return std::nullopt;
    }
    return Reader<T>::operator()(row);
  }

private:
  const Chunk& values_;
};

template <class T> class Reader<T&> {
public:
  static void declare(Parameters& parameters) {
    parameters.emplace_back(Type::String, [](std::string_view text) { return std::any(T(text)); });
  }

  Reader(const KernelInput& input, std::size_t index) : texts_(input, index) {
    if (const T* prepared = std::any_cast<T>(&input.prepared)) {
      made_ = *prepared;
      is_constant_ = true;
    }
  }

  T& operator()(std::size_t row) {
    if (!is_constant_ && (!made_ || texts_(row) != text_)) {
      text_ = texts_(row);
      made_.emplace(text_);
    }
    return *made_;
  }

private:
  Reader<std::string_view> texts_;
  std::string_view text_;
  std::optional<T> made_;
  bool is_constant_ = false;
};

template <> class Reader<std::string&> {
public:
  static void declare(Parameters& /*parameters*/) {}
  Reader(const KernelInput& /*input*/, std::size_t /*index*/) {}

  std::string& operator()(std::size_t /*row*/) {
    buffer_.clear();
    return buffer_;
  }

private:
  std::string buffer_;
};

/// The result of a kernel that computes the wanted rows one by one.
class RowWriter {
public:
  /// Bit `n` of `takes_null` is set if a null in operand `n` does not make the row null.
  RowWriter(const KernelInput& input, std::uint64_t takes_null);

  /// Calls `compute` with each wanted row, and stores what it returns.
  template <class Compute> Chunk fill(Compute&& compute) {
    using Result = decltype(compute(std::size_t{}));
    auto* cells = result_.mutable_cells<typename CellOf<Result>::Cell>().data();
    std::size_t current = 0;
    try {
      for_each_set_bit(wanted_.data(), result_.size(), [&](std::size_t row) {
        current = row;
        store(cells, row, compute(row));
      });
    } catch (const Error& error) {
      fail_row(current, error);
    }
    return std::move(result_);
  }

private:
  template <class Cell, class T> void store(Cell* cells, std::size_t row, const T& value) {
    if constexpr (is_optional<T>) {
      if (value) {
        store(cells, row, *value);
      } else {
        cells[row] = {};
        result_.set_null(row);
      }
    } else if constexpr (CellOf<T>::type == Type::String) {
      cells[row] = dictionary_->append(value);
    } else {
      cells[row] = CellOf<T>::store(value);
    }
  }

  [[noreturn]] void fail_row(std::size_t row, const Error& error) const;

  const KernelInput& input_;
  std::shared_ptr<Dictionary> dictionary_;
  Chunk result_;
  Mask wanted_;
};

template <class Signature> struct Rowwise;

template <class Result, class... Args> struct Rowwise<std::function<Result(Args...)>> {
  static constexpr Type result = CellOf<Result>::type;

  static Parameters parameters() {
    Parameters all;
    (Reader<Args>::declare(all), ...);
    return all;
  }

  template <class Function> static Chunk run(const KernelInput& input, Function& function) {
    return [&]<std::size_t... index>(std::index_sequence<index...>) {
      RowWriter writer(input, ((std::uint64_t{is_optional<Args>} << index) | ...));
      return [&](Reader<Args>... read) {
        return writer.fill([&](std::size_t row) { return function(read(row)...); });
      }(Reader<Args>(input, index)...);
    }(std::index_sequence_for<Args...>());
  }
};

template <class Function>
using RowwiseOf = Rowwise<decltype(std::function(std::declval<Function>()))>;

template <class Function> Chunk each_row(const KernelInput& input, Function function) {
  return RowwiseOf<Function>::run(input, function);
}

/// `Function` captures nothing. Each chunk gets a new one, so its members may remember rows.
template <class Function> Chunk rowwise_kernel(const KernelInput& input) {
  return each_row(input, Function());
}

template <class Function>
void add_rowwise(FunctionRegistry& registry, std::string_view name, Function /*function*/) {
  registry.add(name, RowwiseOf<Function>::parameters(), RowwiseOf<Function>::result,
               &rowwise_kernel<Function>);
}

} // namespace tickgraph::formula
