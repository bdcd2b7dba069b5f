#include "operators/formula/names.hpp"

#include "base/errors.hpp"

#include <algorithm>
#include <cctype>

namespace tickgraph {
namespace {

constexpr std::string_view reserved_names =
    " i ii k in not true false null abstract assert boolean break byte case catch char class const"
    " continue default do double else enum extends final finally float for goto if implements"
    " import instanceof int interface long native new package private protected public return"
    " short static strictfp super switch synchronized this throw throws transient try void"
    " volatile while ";

} // namespace

bool is_identifier(std::string_view name) {
  const auto is_letter = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80;
  };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_letter);
}

void check_column_name(std::string_view name) {
  if (!is_identifier(name)) {
    fail(ErrorKind::InvalidArgument,
         "'{}' cannot name a column: use letters, digits and _, and begin with a letter", name);
  }
  if (reserved_names.find(fmt::format(" {} ", name)) != std::string_view::npos) {
    fail(ErrorKind::InvalidArgument, "'{}' is a reserved word, so it cannot name a column", name);
  }
}

} // namespace tickgraph
