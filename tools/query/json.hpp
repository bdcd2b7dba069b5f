#pragma once

#include "base/errors.hpp"

#include <tickgraph/operation.hpp>

#include <span>
#include <string>
#include <vector>

namespace tickgraph {

/// An error whose message lacks only the file and this line.
struct LineError : Error {
  LineError(std::size_t at, const Error& error) : Error(error), line(at) {}

  std::size_t line;
};

/// A JSON value that knows its line. Whatever does not fit throws a `LineError`.
struct Json {
  enum class Kind : std::uint8_t { Scalar, Array, Object };

  /// Allows comments, and refuses a key that an object has twice.
  static Json parse(const std::string& text);

  /// Runs `action`, and gives its error this value's line, unless it has one, and `context`.
  template <class Action> auto at(std::string_view context, Action&& action) const {
    try {
      return action();
    } catch (...) {
      rethrow(context);
    }
  }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<const Args&...> format, const Args&... args) const {
    throw LineError(
        line, {ErrorKind::InvalidArgument, fmt::vformat(format, fmt::make_format_args(args...))});
  }

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] char character() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer() const;
  /// One string or an array of them.
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] const std::vector<Json>& items() const;
  [[nodiscard]] const std::vector<Json>& members() const;
  /// A scalar, or an array of them as a vector.
  [[nodiscard]] Value value() const;
  /// The same, but reads a string as the time or the char that `type` asks for, as JSON has none.
  [[nodiscard]] Value value_for(Type type) const;
  [[nodiscard]] Argument argument() const;
  /// The type that a string names.
  [[nodiscard]] Type named_type() const;
  /// Of an object with the name of a type for each column.
  [[nodiscard]] Schema schema() const;

  /// Of an object. A null pointer if it has no such member.
  [[nodiscard]] const Json* find(std::string_view name) const;
  [[nodiscard]] const Json& require(std::string_view name) const;
  /// Refuses any other member, offering the nearest of `known`.
  void allow_only(const std::vector<std::string>& known) const;
  /// An object as it is; any other value as an object's one member, `first`.
  [[nodiscard]] Json keywords(const std::string& first) const;

  Kind kind = Kind::Scalar;
  /// Of its key, if it has one.
  std::size_t line = 0;
  /// Its name in the object that has it.
  std::string key{};
  Value scalar{};
  std::vector<Json> children{};

private:
  [[noreturn]] void rethrow(std::string_view context) const;
  void expect(bool fits, std::string_view wanted) const;
};

/// None for a null pointer, as `Json::find` gives for a member that is left out.
inline std::span<const Json> members_of(const Json* object) {
  return object != nullptr ? object->members() : std::span<const Json>();
}

} // namespace tickgraph
