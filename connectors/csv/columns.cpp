#include "connectors/csv/columns.hpp"

#include "base/errors.hpp"

#include <algorithm>

namespace tickgraph::csv {

bool Nulls::is_listed(const Cell& cell) const {
  return listed_ && (!cell.quoted || quotes_words_) &&
         std::ranges::find(*listed_, cell.text) != listed_->end();
}

std::string ColumnPlan::misfit() const {
  const std::string_view notation = !field.type.is_floating() ? ""
                                    : decimal == '.'          ? ", with a decimal point"
                                                              : ", with a decimal comma";
  return fmt::format(
      "does not fit the type {}{}; mend it, or give the column another in the option '{}'",
      field.type.name(), notation, types_option);
}

std::optional<TimeZone> zone_named(const std::string& name) {
  return name.empty() ? std::nullopt : std::optional(TimeZone::parse(name));
}

void validate(const CsvOptions& options) {
  const auto require = [](bool condition, std::string_view message) {
    if (!condition) {
      fail(ErrorKind::InvalidArgument, "{}", message);
    }
  };
  require(std::string_view("\"\r\n").find(options.delimiter.value_or(',')) == std::string::npos,
          "'delimiter' cannot be a quote or a line end");
  require(options.decimal.value_or('.') == '.' || options.decimal == ',',
          R"('decimal' must be "." or ",")");
  require(options.skip_rows.value_or(0) >= 0, "'skip_rows' cannot be negative");
  for (const auto& [name, type] : options.types) {
    require(!type.is_vector(), fmt::format("column '{}': CSV holds no vectors", name));
  }
}

std::string shortened(std::string_view text) {
  constexpr std::size_t most_shown = 80;
  return fmt::format("{:.{}}{}", text, most_shown, text.size() > most_shown ? "..." : "");
}

void refuse_cell(std::int64_t line, std::string_view column, std::string_view cell,
                 std::string_view complaint) {
  fail(ErrorKind::BadInput, "line {}, column '{}': '{}' {}", line, column, shortened(cell),
       complaint);
}

} // namespace tickgraph::csv
