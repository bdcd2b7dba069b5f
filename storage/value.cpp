#include "base/errors.hpp"
#include "base/utf8.hpp"

#include <tickgraph/value.hpp>

#include <cmath>

namespace tickgraph {
namespace {

[[noreturn]] void mismatch(const Value& value, std::string_view wanted) {
  if (value.is_null()) {
    fail(ErrorKind::TypeMismatch, "expected {} but found null", wanted);
  }
  fail(ErrorKind::TypeMismatch, "expected {} but found the {} '{}'", wanted, value.type().name(),
       value.to_string());
}

bool holds_exactly(Type type, std::int64_t integer) {
  const auto exact = static_cast<long double>(integer);
  if (type.is_floating()) {
    return type == Type::Float ? static_cast<float>(integer) == exact
                               : static_cast<double>(integer) == exact;
  }
  const std::int64_t sign = integer >> (8 * type.width() - 1);
  return sign == 0 || sign == -1;
}

template <class T> std::string floating_text(T number) {
  if (std::isnan(number)) {
    return "NaN";
  }
  if (std::isinf(number)) {
    return number > 0 ? "Infinity" : "-Infinity";
  }
  const std::string digits = fmt::format("{}", number);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string char_text(std::int64_t code_point) {
  std::string text;
  append_code_point(text, static_cast<char32_t>(code_point));
  return text;
}

std::string hex_text(std::string_view bytes) {
  std::string text = "0x";
  for (const char byte : bytes) {
    text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  return text;
}

std::string vector_text(const std::vector<Value>& items) {
  std::string text = "[";
  for (const Value& item : items) {
    text += &item == items.data() ? "" : ", ";
    text += item.to_string();
  }
  return text + "]";
}

/// Wide enough for every long and every double.
long double exact_number(const Value& value) {
  return value.type().is_integer() ? static_cast<long double>(value.as_long()) : value.as_double();
}

} // namespace

template <class T> const T& Value::content_as(std::string_view wanted) const {
  if (const T* content = std::get_if<T>(&content_)) {
    return *content;
  }
  mismatch(*this, wanted);
}

Value Value::vector(Type element, std::vector<Value> items) {
  for (Value& item : items) {
    if (item.type_ != element) {
      item = item.to(element);
    }
  }
  return {Type::vector_of(element), std::move(items)};
}

bool Value::as_bool() const { return to(Type::Bool).content_as<std::int64_t>("bool") != 0; }

std::int64_t Value::as_long() const { return content_as<std::int64_t>("an integer"); }

double Value::as_double() const {
  return type_.is_integer() ? static_cast<double>(as_long()) : content_as<double>("a number");
}

const std::string& Value::as_string() const { return content_as<std::string>("a string"); }

Instant Value::as_instant() const {
  return Instant(Duration(to(Type::Instant).content_as<std::int64_t>("an instant")));
}

const std::vector<Value>& Value::as_vector() const {
  return content_as<std::vector<Value>>("a vector");
}

Value Value::to(Type type) const {
  if (type == type_) {
    return *this;
  }
  if (is_null()) {
    return null(type);
  }
  if (type_.is_vector() && type.is_vector()) {
    return vector(type.element(), as_vector());
  }
  if (type_ == Type::String && type == Type::Bytes) {
    return bytes(as_string());
  }
  const bool exact = type_.is_integer() && type.is_number() && holds_exactly(type, as_long());
  if (exact && type.is_integer()) {
    return from_cell(type, as_long());
  }
  if (type.is_floating() && (exact || type_.is_floating())) {
    const double number = as_double();
    if (type == Type::Double) {
      return number;
    }
    if (std::isinf(static_cast<float>(number)) == std::isinf(number)) {
      return static_cast<float>(number);
    }
  }
  mismatch(*this, type.name());
}

std::string Value::to_string() const {
  if (is_null()) {
    return "null";
  }
  if (type_.is_vector()) {
    return vector_text(as_vector());
  }
  switch (type_.scalar()) {
  case Type::Bool:
    return as_bool() ? "true" : "false";
  case Type::Float:
    return floating_text(static_cast<float>(as_double()));
  case Type::Double:
    return floating_text(as_double());
  case Type::Char:
    return char_text(as_long());
  case Type::String:
    return as_string();
  case Type::Bytes:
    return hex_text(as_string());
  case Type::Instant:
    return tickgraph::to_string(as_instant());
  case Type::Date:
    return tickgraph::to_string(Date(std::chrono::days(as_long())));
  case Type::TimeOfDay:
    return tickgraph::to_string(TimeOfDay{Duration(as_long())});
  case Type::Duration:
    return tickgraph::to_string(Duration(as_long()));
  default:
    return std::to_string(as_long());
  }
}

bool Value::operator==(const Value& other) const {
  if (is_null() || other.is_null()) {
    return is_null() == other.is_null();
  }
  if (type_.is_number() && other.type_.is_number()) {
    const long double left = exact_number(*this);
    const long double right = exact_number(other);
    return left == right || (std::isnan(left) && std::isnan(right));
  }
  return (type_ == other.type_ || type_.is_vector()) && content_ == other.content_;
}

} // namespace tickgraph
