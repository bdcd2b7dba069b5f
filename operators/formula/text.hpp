#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tickgraph::formula {

/// What `take_code_point` gives for a byte that is not UTF-8.
inline constexpr char32_t replacement_character = 0xFFFD;

/// Removes the first code point of `text`, which is not empty.
char32_t take_code_point(std::string_view& text);
void append_code_point(std::string& text, char32_t code_point);
std::size_t count_code_points(std::string_view text);
/// The byte at which code point `index` starts, or `npos` if that is past the end.
std::size_t offset_of_code_point(std::string_view text, std::size_t index);

enum class LetterCase : unsigned char { Lower, Upper, Folded };

char32_t change_case(char32_t letter, LetterCase wanted);
/// Knows no locale. The result is in `buffer`.
std::string_view change_case(std::string_view text, LetterCase wanted, std::string& buffer);

/// The most bytes that a replacement may grow a string to. Nested ones grow exponentially.
inline constexpr std::size_t longest_replaced_text = std::size_t{1} << 26;

/// Throws `ErrorKind::Evaluation` past `longest_replaced_text`.
void append_within_limit(std::string& text, std::string_view more);

} // namespace tickgraph::formula
