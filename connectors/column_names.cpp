#include "base/errors.hpp"
#include "base/limits.hpp"
#include "connectors/formats.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <set>

namespace tickgraph {
namespace {

bool is_name_character(std::int32_t code_point) {
  const utf8proc_category_t category = utf8proc_category(code_point);
  // From the letters through the marks to the decimal digits.
  return code_point == '_' ||
         (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND);
}

std::string usable_name(std::string_view text, std::size_t index) {
  std::string name;
  for (bool after_gap = false; !text.empty();) {
    std::int32_t code_point = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         std::ssize(text), &code_point);
    const bool keep =
        length > 0 && (is_name_character(code_point) || (code_point == '$' && !after_gap));
    if (keep) {
      name.append(after_gap && !name.empty() ? "_" : "").append(text.substr(0, length));
    }
    after_gap = !keep;
    text.remove_prefix(length > 0 ? length : 1);
  }
  if (name.empty()) {
    return fmt::format("Column{}", index + 1);
  }
  static const std::set<std::string_view> reserved = {"i",   "ii",   "k",     "in",
                                                      "not", "true", "false", "null"};
  return (name[0] >= '0' && name[0] <= '9') || reserved.contains(name) ? "column_" + name : name;
}

} // namespace

std::vector<std::string> usable_names(const std::vector<std::string>& names) {
  check_column_count(names.size());
  std::vector<std::string> usable(names.size());
  std::set<std::string> taken;
  // Names that need no change go first, so that none loses its place to one that does.
  for (const bool changed : {false, true}) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      const std::string name = usable_name(names[index], index);
      if ((name != names[index]) == changed) {
        usable[index] = name;
        for (int copy = 2; !taken.insert(usable[index]).second; ++copy) {
          usable[index] = fmt::format("{}_{}", name, copy);
        }
      }
    }
  }
  return usable;
}

std::size_t find_column(const std::string& name, const std::vector<std::string>& in_file) {
  const std::vector<std::string> usable = usable_names(in_file);
  for (const auto* names : {&usable, &in_file}) {
    if (const auto found = std::ranges::find(*names, name); found != names->end()) {
      return static_cast<std::size_t>(found - names->begin());
    }
  }
  fail(ErrorKind::UnknownName, "unknown column '{}'{}", name, suggestion(name, usable));
}

} // namespace tickgraph
