#pragma once

#include <tickgraph/time.hpp>
#include <tickgraph/type.hpp>

#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tickgraph {

/// One typed value, or null. For parameters, single rows and printing; bulk data is in `Column`.
class Value {
public:
  Value() = default;
  Value(std::nullptr_t) {}
  Value(bool value) : Value(Type::Bool, std::int64_t{value}) {}
  Value(std::int8_t value) : Value(Type::Byte, std::int64_t{value}) {}
  Value(std::int16_t value) : Value(Type::Short, std::int64_t{value}) {}
  Value(std::int32_t value) : Value(Type::Int, std::int64_t{value}) {}
  Value(long value) : Value(Type::Long, std::int64_t{value}) {}
  Value(long long value) : Value(Type::Long, std::int64_t{value}) {}
  Value(float value) : Value(Type::Float, double{value}) {}
  Value(double value) : Value(Type::Double, Content{value}) {}
  Value(char value) : Value(char32_t{static_cast<unsigned char>(value)}) {}
  Value(char32_t value) : Value(Type::Char, std::int64_t{value}) {}
  Value(const char* text) : Value(std::string(text)) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(std::string text) : Value(Type::String, std::move(text)) {}
  Value(Date date) : Value(Type::Date, std::int64_t{date.time_since_epoch().count()}) {}
  Value(TimeOfDay time) : Value(Type::TimeOfDay, time.since_midnight.count()) {}
  template <class Unit>
  Value(std::chrono::sys_time<Unit> instant)
      : Value(Type::Instant, Duration(instant.time_since_epoch()).count()) {}
  template <class Count, class Unit>
  Value(std::chrono::duration<Count, Unit> duration)
      : Value(Type::Duration, Duration(duration).count()) {}

  static Value null(Type type) { return {type, std::monostate{}}; }
  static Value bytes(std::string bytes) { return {Type::Bytes, std::move(bytes)}; }
  /// Converts the items to `element`, as `to` does.
  static Value vector(Type element, std::vector<Value> items);
  /// A value of any type whose cells are integers, from such a cell.
  static Value from_cell(Type type, std::int64_t cell) { return {type, cell}; }

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] bool is_null() const { return content_.index() == 0; }

  // These throw `ErrorKind::TypeMismatch` for null and for a value of another kind.

  [[nodiscard]] bool as_bool() const;
  /// An integer, or the cell of a bool, a char or one of the time types.
  [[nodiscard]] std::int64_t as_long() const;
  /// Any number.
  [[nodiscard]] double as_double() const;
  /// A string or bytes.
  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] Instant as_instant() const;
  [[nodiscard]] const std::vector<Value>& as_vector() const;

  /// The same value in `type`: null becomes any type, an integer any number that holds it exactly,
  /// float and double each other, and a string bytes. Throws `ErrorKind::TypeMismatch` otherwise.
  [[nodiscard]] Value to(Type type) const;

  /// As a person would write it: numbers with the shortest digits that read back the same, times in
  /// ISO 8601, bytes in hexadecimal, vectors in brackets, and `null`.
  [[nodiscard]] std::string to_string() const;

  /// Equal as keys are: null equals null, NaN equals NaN, and numbers compare across types.
  bool operator==(const Value& other) const;

private:
  using Content =
      std::variant<std::monostate, std::int64_t, double, std::string, std::vector<Value>>;

  Value(Type type, Content content) : type_(type), content_(std::move(content)) {}

  template <class T> const T& content_as(std::string_view wanted) const;

  Type type_;
  Content content_;
};

/// One value for each column.
using Row = std::vector<Value>;

/// Named values that formulas may use. A value is never parsed as formula text.
using Params = std::map<std::string, Value, std::less<>>;

} // namespace tickgraph
