#include "connectors/column_names.hpp"

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/utf8.hpp"
#include "operators/formula/names.hpp"

namespace tickgraph {

std::string usable_name(std::string_view text, std::size_t index) {
  std::string name;
  for (bool after_gap = false; !text.empty();) {
    const auto [bytes, code_point] = take_character(text);
    const bool keep = code_point && is_name_part(*code_point) && (bytes != "$" || !after_gap);
    if (keep) {
      name.append(after_gap && !name.empty() ? "_" : "").append(bytes);
    }
    after_gap = !keep;
  }
  if (name.empty()) {
    return fmt::format("Column{}", index + 1);
  }
  return is_identifier(name) && !is_reserved(name) ? name : "column_" + name;
}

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
