#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickgraph {

/// The type of a column or a value: a scalar such as `Type::Double`, or a vector of another type.
class Type {
public:
  /// Each with the C++ type of its cells in a `Chunk`.
  enum Scalar : std::uint8_t {
    Null,      ///< A bare `null`, which fits anywhere. No column has this type.
    Bool,      ///< int8_t, 0 or 1
    Byte,      ///< int8_t
    Short,     ///< int16_t
    Int,       ///< int32_t
    Long,      ///< int64_t
    Float,     ///< float
    Double,    ///< double
    Char,      ///< int32_t, a code point
    String,    ///< uint32_t, a dictionary code of UTF-8 text
    Bytes,     ///< uint32_t, a dictionary code
    Instant,   ///< int64_t, nanoseconds since the epoch
    Date,      ///< int32_t, days since the epoch
    TimeOfDay, ///< int64_t, nanoseconds since midnight
    Duration,  ///< int64_t, nanoseconds
  };

  /// Of vectors within vectors. Parquet takes no lists that are much deeper.
  static constexpr int deepest_vector = 32;

  constexpr Type(Scalar scalar = Null) : scalar_(scalar) {}

  /// A vector's cells are dictionary codes of its packed elements. Throws
  /// `ErrorKind::InvalidArgument` past `deepest_vector`.
  static Type vector_of(Type element);
  /// Reads what `name` gives, such as `long` or `string[]`. Throws `ErrorKind::UnknownName`.
  static Type parse(std::string_view name);

  [[nodiscard]] std::string name() const;
  /// The innermost type of a vector, otherwise the type itself.
  [[nodiscard]] constexpr Scalar scalar() const { return scalar_; }
  [[nodiscard]] constexpr bool is_vector() const { return depth_ > 0; }
  /// Of a vector.
  [[nodiscard]] constexpr Type element() const { return {scalar_, depth_ - 1}; }
  [[nodiscard]] constexpr bool is_integer() const { return within(Byte, Long); }
  [[nodiscard]] constexpr bool is_floating() const { return within(Float, Double); }
  [[nodiscard]] constexpr bool is_number() const { return within(Byte, Double); }
  /// Whether cells are dictionary codes.
  [[nodiscard]] constexpr bool is_coded() const { return is_vector() || within(String, Bytes); }

  /// The bytes in one cell.
  [[nodiscard]] constexpr std::size_t width() const {
    if (is_coded() || *this == Int || *this == Float || *this == Char || *this == Date) {
      return 4;
    }
    if (within(Null, Byte)) {
      return 1;
    }
    return *this == Short ? 2 : 8;
  }

  constexpr bool operator==(const Type&) const = default;

private:
  constexpr Type(Scalar scalar, int depth)
      : scalar_(scalar), depth_(static_cast<std::uint8_t>(depth)) {}

  [[nodiscard]] constexpr bool within(Scalar first, Scalar last) const {
    return depth_ == 0 && scalar_ >= first && scalar_ <= last;
  }

  Scalar scalar_;
  std::uint8_t depth_ = 0;
};

struct Field {
  std::string name;
  Type type;
  bool operator==(const Field&) const = default;
};

/// The names and types of a table's columns, in order.
class Schema {
public:
  Schema() = default;
  /// Throws `ErrorKind::InvalidArgument` for an empty or repeated name, or a field with no type.
  Schema(std::vector<Field> fields);
  Schema(std::initializer_list<Field> fields) : Schema(std::vector<Field>(fields)) {}

  [[nodiscard]] std::size_t size() const { return fields_.size(); }
  [[nodiscard]] const Field& operator[](std::size_t index) const { return fields_[index]; }
  [[nodiscard]] auto begin() const { return fields_.begin(); }
  [[nodiscard]] auto end() const { return fields_.end(); }
  [[nodiscard]] std::vector<std::string> names() const;

  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// Throws `ErrorKind::UnknownName`, offering the nearest column.
  [[nodiscard]] std::size_t index_of(std::string_view name) const;
  /// `index_of` each name.
  [[nodiscard]] std::vector<std::size_t> indexes_of(const std::vector<std::string>& names) const;
  [[nodiscard]] std::vector<Field> fields_at(const std::vector<std::size_t>& indexes) const;

  bool operator==(const Schema&) const = default;

private:
  std::vector<Field> fields_;
};

} // namespace tickgraph
