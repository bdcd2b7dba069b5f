#include "base/utf8.hpp"

#include <utf8proc.h>

#include <array>
#include <cstdint>
#include <cstring>

namespace tickgraph {
namespace {

/// Goes by whole words, so it knows nothing of a shorter text.
bool is_surely_ascii(std::string_view text) {
  if (text.size() < 8) {
    return false;
  }
  const auto word_at = [&](std::size_t at) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + at, sizeof word);
    return word;
  };
  std::uint64_t all = word_at(text.size() - 8);
  for (std::size_t at = 0; at + 8 < text.size(); at += 8) {
    all |= word_at(at);
  }
  return (all & 0x8080'8080'8080'8080) == 0;
}

} // namespace

Character take_character(std::string_view& text) {
  utf8proc_int32_t code_point = static_cast<unsigned char>(text[0]);
  utf8proc_ssize_t size = 1;
  if (code_point >= 0x80) {
    size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                            std::ssize(text), &code_point);
  }
  const std::string_view bytes = text.substr(0, size > 0 ? static_cast<std::size_t>(size) : 1);
  text.remove_prefix(bytes.size());
  return {bytes, size > 0 ? std::optional(static_cast<char32_t>(code_point)) : std::nullopt};
}

char32_t take_code_point(std::string_view& text) {
  return take_character(text).code_point.value_or(U'\uFFFD');
}

std::optional<char32_t> only_code_point(std::string_view text) {
  const auto first = text.empty() ? std::nullopt : take_character(text).code_point;
  return text.empty() ? first : std::nullopt;
}

void append_code_point(std::string& text, char32_t code_point) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  text.append(reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(size));
}

std::size_t count_code_points(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) {
    take_code_point(text);
  }
  return count;
}

std::size_t offset_of_code_point(std::string_view text, std::size_t index) {
  std::string_view rest = text;
  for (; index > 0 && !rest.empty(); --index) {
    take_code_point(rest);
  }
  return index == 0 ? text.size() - rest.size() : std::string_view::npos;
}

bool is_utf8(std::string_view text) {
  if (is_surely_ascii(text)) {
    return true;
  }
  while (!text.empty()) {
    if (!take_character(text).code_point) {
      return false;
    }
  }
  return true;
}

} // namespace tickgraph
