#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tickgraph {

/// A name that formulas can use, for the column at `index` that a file calls `text`.
std::string usable_name(std::string_view text, std::size_t index);

/// The names that a file's columns have in its table.
class ColumnNames {
public:
  explicit ColumnNames(const std::vector<std::string>& in_file);

  /// Names that formulas can use, all different: "Trade Price" becomes Trade_Price.
  [[nodiscard]] const std::vector<std::string>& usable() const { return usable_; }
  /// The column that `name` means, as the table or as the file spells it.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const;
  /// The same, but throws `ErrorKind::UnknownName`.
  [[nodiscard]] std::size_t index_of(const std::string& name) const;

private:
  std::vector<std::string> usable_;
  std::map<std::string, std::size_t> indexes_;
};

} // namespace tickgraph
