#include "operators/formula/names.hpp"

#include "base/errors.hpp"
#include "base/utf8.hpp"

#include <utf8proc.h>

#include <algorithm>

namespace tickgraph {

bool is_name_part(char32_t letter) {
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(letter));
  // From the letters through the marks to the decimal digits.
  return letter == '_' || letter == '$' ||
         (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND);
}

std::size_t name_size(std::string_view text) {
  std::size_t size = 0;
  for (std::string_view rest = text; !rest.empty() && is_name_part(take_code_point(rest));) {
    size = text.size() - rest.size();
  }
  return size;
}

bool is_identifier(std::string_view name) {
  return !name.empty() && (name[0] < '0' || name[0] > '9') && name_size(name) == name.size();
}

bool is_reserved(std::string_view name) {
  constexpr std::string_view words[] = {"i", "ii", "k", "in", "not", "true", "false", "null"};
  return std::ranges::count(words, name) > 0;
}

void check_column_name(std::string_view name) {
  if (!is_identifier(name)) {
    fail(ErrorKind::InvalidArgument,
         "'{}' cannot name a column: use letters, digits, _ and $, and do not begin with a digit",
         name);
  }
  if (is_reserved(name)) {
    fail(ErrorKind::InvalidArgument, "'{}' is a reserved word, so it cannot name a column", name);
  }
}

} // namespace tickgraph
