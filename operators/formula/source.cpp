#include "operators/formula/source.hpp"

#include "operators/formula/text.hpp"

#include <utf8proc.h>

#include <algorithm>

namespace tickgraph::formula {
namespace {

/// The bytes that an error shows on each side of the start of its place.
constexpr std::size_t reach = 120;

/// Appends `text` with spaces for its control characters, and returns the terminal cells it takes.
std::size_t append_printable(std::string& line, std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    auto letter = static_cast<utf8proc_int32_t>(take_code_point(text));
    letter = utf8proc_category(letter) == UTF8PROC_CATEGORY_CC ? ' ' : letter;
    append_code_point(line, static_cast<char32_t>(letter));
    width += static_cast<std::size_t>(utf8proc_charwidth(letter));
  }
  return width;
}

} // namespace

void Source::throw_at(ErrorKind kind, Place place, fmt::string_view format,
                      fmt::format_args args) const {
  const std::size_t first = place.begin - std::min(place.begin, reach);
  const std::size_t last = std::min(text_.size(), place.begin + reach);
  const std::size_t end = std::min(place.end, last);

  std::string message;
  append_printable(message, fmt::vformat(format, args));
  message += '\n';
  std::size_t indent = append_printable(message, first > 0 ? "  ..." : "  ");
  indent += append_printable(message, (*this)[{first, place.begin}]);
  const std::size_t marked = append_printable(message, (*this)[{place.begin, end}]);
  append_printable(message, (*this)[{end, last}]);
  message += last < text_.size() ? "...\n" : "\n";
  message.append(indent, ' ').append(std::max<std::size_t>(marked, 1), '^');
  throw Error(kind, message);
}

} // namespace tickgraph::formula
