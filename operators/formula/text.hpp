#pragma once

#include "base/utf8.hpp"

#include <cstddef>
#include <string>
#include <string_view>

namespace tickgraph::formula {

enum class LetterCase : unsigned char { Lower, Upper, Folded };

char32_t change_case(char32_t letter, LetterCase wanted);
/// Knows no locale. The result is in `buffer`.
std::string_view change_case(std::string_view text, LetterCase wanted, std::string& buffer);

/// The most bytes that a replacement may grow a string to. Nested ones grow exponentially.
inline constexpr std::size_t longest_replaced_text = std::size_t{1} << 26;

/// Throws `ErrorKind::Evaluation` past `longest_replaced_text`.
void append_within_limit(std::string& text, std::string_view more);

} // namespace tickgraph::formula
