#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tickgraph {

struct Character {
  /// One byte, if that is not UTF-8.
  std::string_view bytes;
  /// Then this is empty.
  std::optional<char32_t> code_point;
};

/// Removes the first character of `text`, which is not empty.
Character take_character(std::string_view& text);
/// The same, with U+FFFD for a byte that is not UTF-8.
char32_t take_code_point(std::string_view& text);
/// Nothing unless `text` is one character.
std::optional<char32_t> only_code_point(std::string_view text);

void append_code_point(std::string& text, char32_t code_point);
std::size_t count_code_points(std::string_view text);
/// The byte at which code point `index` starts, or `npos` if that is past the end.
std::size_t offset_of_code_point(std::string_view text, std::size_t index);
bool is_utf8(std::string_view text);

} // namespace tickgraph
