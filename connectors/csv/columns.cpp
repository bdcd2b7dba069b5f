#include "connectors/csv/columns.hpp"

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "connectors/formats.hpp"

#include <algorithm>
#include <array>

namespace tickgraph::csv {
namespace {

struct Example {
  std::int64_t line = 0;
  std::string text;
};

/// What all the cells of one column have shown.
struct Evidence {
  void add(const Cell& cell, std::int64_t line, const Nulls& nulls, bool quotes_words) {
    if (nulls.is_missing(cell)) {
      has_null_words |= !cell.text.empty();
      return;
    }
    // A comma needs its quotes in any case.
    const bool is_marked = cell.quoted && !quotes_words && !given_type &&
                           cell.text.find(',') == std::string_view::npos;
    const Shape shape = is_marked ? Shape{} : shape_of(cell.text);
    const auto family = static_cast<std::size_t>(shape.family);
    ++values;
    if (counts[family]++ == 0) {
      first_of_family[family] = {line, std::string(cell.text)};
    }
    for (unsigned fresh = shape.clues & ~clues; fresh != 0; fresh &= fresh - 1) {
      first_with_clue[lowest_bit(fresh)] = {line, std::string(cell.text)};
    }
    clues |= shape.clues;
  }

  [[nodiscard]] bool has(Clue clue) const { return (clues >> clue & 1) != 0; }

  /// The family of at least four values in five; otherwise the column is text.
  [[nodiscard]] Family family() const {
    const auto* const most = std::ranges::max_element(counts);
    const bool prevails = 5 * *most >= 4 * values && !has(Code);
    return prevails ? static_cast<Family>(most - counts.begin()) : Family::Text;
  }

  [[nodiscard]] bool is_text() const {
    return given_type ? given_type->is_coded() || given_type == Type::Char
                      : family() == Family::Text;
  }

  /// Whether it is text whatever follows, so that its cells need no more looking at.
  [[nodiscard]] bool is_settled() const { return values >= block_rows && is_text(); }

  [[noreturn]] void refuse(const Example& example, std::string_view complaint) const {
    refuse_cell(example.line, name, example.text, complaint);
  }

  void refuse_any(Clue clue, std::string_view complaint) const {
    if (has(clue)) {
      refuse(first_with_clue[clue], complaint);
    }
  }

  std::string name;
  std::optional<Type> given_type;
  std::size_t values = 0;
  std::array<std::size_t, family_count> counts{};
  std::array<Example, family_count> first_of_family;
  unsigned clues = 0;
  std::array<Example, clue_count> first_with_clue;
  bool has_null_words = false;
};

/// Decides each column from its own evidence, and where that leaves a choice, from the others'.
class Planner {
public:
  Planner(const std::vector<Evidence>& columns, const Layout& layout, const CsvOptions& options)
      : layout_(layout), options_(options) {
    for (const Evidence& column : columns) {
      if (!column.is_text()) {
        file_.clues |= column.clues;
        file_.has_null_words |= column.has_null_words;
      }
    }
  }

  [[nodiscard]] ColumnPlan plan(const Evidence& column, std::size_t index) const {
    ColumnPlan plan{index, {column.name, column.given_type.value_or(Type::String)}};
    if (column.is_text()) {
      plan.has_null_words = file_.has_null_words || layout_.quotes_words || column.values == 0;
      return plan;
    }
    plan.decimal = decimal_of(column);
    plan.day_first = is_day_first(column);
    // Where nothing hints at decimal commas, 192.168.100.200 has no thousands.
    const bool is_dotted =
        plan.decimal == '.' && column.has(NotPointNumber) && !column.has(SurelyComma);
    if (!column.given_type && !is_dotted) {
      require_one_family(column);
      plan.field.type = type_of(column, plan.decimal);
    }
    if (plan.field.type == Type::Instant && options_.time_zone.empty()) {
      column.refuse_any(HasNoZone, "has no time zone; name one in the option 'time_zone', such as "
                                   "UTC or America/New_York");
    }
    return plan;
  }

private:
  static void require_one_family(const Evidence& column) {
    constexpr std::array<std::string_view, family_count> plurals = {
        "text", "true or false", "numbers", "dates or times", "times of day", "durations"};
    const auto usual = static_cast<std::size_t>(column.family());
    const Example* odd = nullptr;
    for (std::size_t family = 0; family < family_count; ++family) {
      const Example& example = column.first_of_family[family];
      if (family != usual && example.line > 0 && (odd == nullptr || example.line < odd->line)) {
        odd = &example;
      }
    }
    if (odd != nullptr) {
      column.refuse(*odd, fmt::format("is among values that are {}; mend it, list it in the option "
                                      "'null_values', or make the column a string in 'types'",
                                      plurals[usual]));
    }
  }

  static Type type_of(const Evidence& column, char decimal) {
    switch (column.family()) {
    case Family::Number:
      if (!column.has(decimal == '.' ? PointFraction : CommaFraction)) {
        return Type::Long;
      }
      column.refuse_any(TooLongForDouble, "would be rounded in a column that also has fractions; "
                                          "make it a string or a double in the option 'types'");
      return Type::Double;
    case Family::Moment:
      return column.has(HasTime) ? Type::Instant : Type::Date;
    case Family::TimeOfDay:
      return Type::TimeOfDay;
    case Family::Duration:
      return Type::Duration;
    default:
      return Type::Bool;
    }
  }

  [[nodiscard]] char decimal_of(const Evidence& column) const {
    if (options_.decimal) {
      return *options_.decimal;
    }
    if (column.has(SurelyPoint) || column.has(SurelyComma)) {
      return column.has(SurelyPoint) ? '.' : ',';
    }
    if (file_.has(SurelyComma) && !file_.has(SurelyPoint) && layout_.delimiter != ',') {
      return ',';
    }
    // 1.234 is a fraction, unless a semicolon or another column hints at decimal commas.
    const bool is_usual = layout_.delimiter != ';' && !column.has(CommaFraction);
    if (file_.has(SurelyComma) || !(file_.has(SurelyPoint) || is_usual)) {
      column.refuse_any(EitherNumber, "may have a decimal mark or a thousands separator; set the "
                                      "option 'decimal' to \".\" or \",\"");
    }
    return '.';
  }

  [[nodiscard]] bool is_day_first(const Evidence& column) const {
    if (options_.day_first) {
      return *options_.day_first;
    }
    if (column.has(NotDayFirst) || column.has(NotMonthFirst)) {
      return column.has(NotMonthFirst);
    }
    if (file_.has(NotDayFirst) == file_.has(NotMonthFirst)) {
      column.refuse_any(EitherDate, "may have the day or the month first; set the option "
                                    "'day_first' to true or false");
    }
    return file_.has(NotMonthFirst);
  }

  const Layout& layout_;
  const CsvOptions& options_;
  /// Of all the columns that are not text.
  Evidence file_;
};

} // namespace

bool Nulls::is_null(const Cell& cell) const {
  if (cell.is_blank()) {
    return true;
  }
  if (listed_) {
    return (!cell.quoted || quotes_words_) &&
           std::ranges::find(*listed_, cell.text) != listed_->end();
  }
  return !cell.quoted && is_null_word(cell.text);
}

bool Nulls::is_missing(const Cell& cell) const {
  return cell.text.empty() || is_null(cell) ||
         (!listed_ && (!cell.quoted || quotes_words_) && may_mean_null(cell.text));
}

std::vector<ColumnPlan> plan_columns(RowReader rows, const Layout& layout,
                                     const CsvOptions& options) {
  std::vector<Evidence> columns;
  for (const std::string& name : usable_names(layout.names)) {
    columns.emplace_back().name = name;
  }
  for (const auto& [name, type] : options.types) {
    columns[find_column(name, layout.names)].given_type = type;
  }
  const Nulls nulls(layout, options);
  while (rows.next_block()) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const auto cells = columns[index].is_settled() ? std::span<const Cell>() : rows.column(index);
      for (std::size_t row = 0; row < cells.size(); ++row) {
        columns[index].add(cells[row], rows.line(row), nulls, layout.quotes_words);
      }
    }
  }
  const Planner planner(columns, layout, options);
  std::vector<ColumnPlan> plans;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    // A delimiter at the end of each row leaves a column with no name and no value.
    if (!layout.names[index].empty() || columns[index].values > 0 || options.header == false) {
      plans.push_back(planner.plan(columns[index], index));
    }
  }
  return plans;
}

void refuse_cell(std::int64_t line, std::string_view column, std::string_view cell,
                 std::string_view complaint) {
  constexpr std::size_t most_shown = 80;
  fail(ErrorKind::BadInput, "line {}, column '{}': '{}{}' {}", line, column,
       cell.substr(0, most_shown), cell.size() > most_shown ? "..." : "", complaint);
}

} // namespace tickgraph::csv
