#pragma once

#include "base/errors.hpp"

#include <cstddef>
#include <string_view>

namespace tickgraph::formula {

// Parsing and evaluation recurse, so these bound the stack that a formula can take.
inline constexpr std::size_t longest_formula = 65'536;
inline constexpr std::size_t deepest_nesting = 200;
inline constexpr std::size_t longest_chain = 500;

/// Bytes of a formula's text.
struct Place {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A formula's text, for the errors that quote it.
class Source {
public:
  explicit Source(std::string_view text) : text_(text) {}

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view operator[](Place place) const {
    return text_.substr(place.begin, place.end - place.begin);
  }

  /// Throws the message, followed by a line of the formula and a line that marks `place`.
  template <class... Args>
  [[noreturn]] void fail(ErrorKind kind, Place place, fmt::format_string<const Args&...> format,
                         const Args&... args) const {
    throw_at(kind, place, format, fmt::make_format_args(args...));
  }

  /// Runs `action`, whose errors know nothing of formulas, and points them at `place`.
  template <class Action> decltype(auto) blame(Place place, Action&& action) const {
    try {
      return action();
    } catch (const Error& error) {
      fail(error.kind(), place, "{}", error.what());
    }
  }

private:
  [[noreturn]] void throw_at(ErrorKind kind, Place place, fmt::string_view format,
                             fmt::format_args args) const;

  std::string_view text_;
};

} // namespace tickgraph::formula
