#include "operators/formula/text.hpp"

#include "base/errors.hpp"

#include <utf8proc.h>

#include <array>
#include <span>

namespace tickgraph::formula {
namespace {

/// Appends the capitals of a small letter that becomes several, as ß does, and says if it is one.
bool append_capital_letters(std::string& text, char32_t letter) {
  const auto code = static_cast<utf8proc_int32_t>(letter);
  if (code < 0x80 || utf8proc_category(code) != UTF8PROC_CATEGORY_LL) {
    return false;
  }
  std::array<utf8proc_int32_t, 3> parts{};
  const auto count =
      utf8proc_decompose_char(code, parts.data(), std::ssize(parts), UTF8PROC_CASEFOLD, nullptr);
  if (count < 2 || count > std::ssize(parts)) {
    return false;
  }
  for (const utf8proc_int32_t part : std::span(parts).first(static_cast<std::size_t>(count))) {
    append_code_point(text, static_cast<char32_t>(utf8proc_toupper(part)));
  }
  return true;
}

} // namespace

char32_t change_case(char32_t letter, LetterCase wanted) {
  if (letter < 0x80) {
    const char32_t first = wanted == LetterCase::Upper ? U'a' : U'A';
    return letter - first < 26 ? letter ^ 0x20 : letter;
  }
  auto code = static_cast<utf8proc_int32_t>(letter);
  code = wanted != LetterCase::Lower ? utf8proc_toupper(code) : code;
  return static_cast<char32_t>(wanted != LetterCase::Upper ? utf8proc_tolower(code) : code);
}

std::string_view change_case(std::string_view text, LetterCase wanted, std::string& buffer) {
  buffer.clear();
  while (!text.empty()) {
    const char32_t letter = take_code_point(text);
    if (wanted != LetterCase::Upper || !append_capital_letters(buffer, letter)) {
      append_code_point(buffer, change_case(letter, wanted));
    }
  }
  return buffer;
}

void append_within_limit(std::string& text, std::string_view more) {
  if (text.size() + more.size() > longest_replaced_text) {
    fail(ErrorKind::Evaluation, "the replacements make a string of more than {} bytes",
         longest_replaced_text);
  }
  text += more;
}

} // namespace tickgraph::formula
