#include "connectors/column_names.hpp"

#include "base/errors.hpp"
#include "base/limits.hpp"

#include <utf8proc.h>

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

ColumnNames::ColumnNames(const std::vector<std::string>& in_file) : usable_(in_file.size()) {
  check_column_count(in_file.size());
  std::map<std::string, int> last_copies;
  // Names that need no change go first, so that none loses its place to one that does.
  for (const bool changed : {false, true}) {
    for (std::size_t index = 0; index < in_file.size(); ++index) {
      const std::string name = usable_name(in_file[index], index);
      if ((name != in_file[index]) == changed) {
        usable_[index] = name;
        while (!indexes_.try_emplace(usable_[index], index).second) {
          usable_[index] =
              fmt::format("{}_{}", name, ++last_copies.try_emplace(name, 1).first->second);
        }
      }
    }
  }
  for (std::size_t index = 0; index < in_file.size(); ++index) {
    indexes_.try_emplace(in_file[index], index);
  }
}

std::optional<std::size_t> ColumnNames::find(const std::string& name) const {
  const auto found = indexes_.find(name);
  return found != indexes_.end() ? std::optional(found->second) : std::nullopt;
}

std::size_t ColumnNames::index_of(const std::string& name) const {
  if (const auto index = find(name)) {
    return *index;
  }
  fail(ErrorKind::UnknownName, "unknown column '{}'{}", name, suggestion(name, usable_));
}

} // namespace tickgraph
