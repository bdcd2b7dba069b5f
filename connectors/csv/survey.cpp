#include "connectors/csv/survey.hpp"

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "connectors/column_names.hpp"

#include <algorithm>

namespace tickgraph::csv {
namespace {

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
      require_clear_signs(column);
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
    const Evidence::Example* odd = nullptr;
    for (std::size_t family = 0; family < family_count; ++family) {
      const Evidence::Example& example = column.first_of_family[family];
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

  /// Only amounts write a minus as (5) or 5-. Among years or grades, or beside -5, those mean more.
  static void require_clear_signs(const Evidence& column) {
    const bool has_amounts = column.has(PointFraction) || column.has(CommaFraction) ||
                             column.has(NotPointNumber) || column.has(NotCommaNumber);
    if (!has_amounts || column.has(SureMinus)) {
      column.refuse_any(DoubtfulMinus, "may be a negative number or a label; make the column a "
                                       "long, a double or a string in the option 'types'");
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
      column.refuse_any(EitherNumber, decimal_doubt);
    }
    return '.';
  }

  [[nodiscard]] bool is_day_first(const Evidence& column) const {
    if (options_.day_first) {
      return *options_.day_first;
    }
    column.refuse_any(DottedMonthFirst, "has points, but is a date only with the month first; mend "
                                        "it, or set the option 'day_first' to false");
    if (column.has(NotDayFirst) || column.has(NotMonthFirst)) {
      return column.has(NotMonthFirst);
    }
    if (column.has(DottedDate) && !column.has(EitherDate)) {
      return true;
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

bool Evidence::is_marked_as_text(const Cell& cell, bool quotes_words) const {
  // A comma needs its quotes in any case.
  return cell.quoted && !quotes_words && !given_type &&
         cell.text.find(',') == std::string_view::npos;
}

void Evidence::add(const Cell& cell, std::int64_t line, const Nulls& nulls, bool quotes_words) {
  if (nulls.is_missing(cell)) {
    has_null_words |= !cell.text.empty();
    return;
  }
  Shape shape = is_marked_as_text(cell, quotes_words) ? Shape{} : shape_of(cell.text);
  if (shape.family == Family::Text && given_type && given_type->is_number()) {
    shape = shape_of(without_currency(cell.text));
  }
  const auto family = static_cast<std::size_t>(shape.family);
  ++values;
  errors += is_error_word(cell.text) ? 1 : 0;
  if (counts[family]++ == 0) {
    first_of_family[family] = {line, std::string(cell.text)};
  }
  for (unsigned fresh = shape.clues & ~clues; fresh != 0; fresh &= fresh - 1) {
    first_with_clue[lowest_bit(fresh)] = {line, std::string(cell.text)};
  }
  clues |= shape.clues;
}

void Evidence::add_block(std::span<const Cell> cells, std::span<const std::int64_t> lines,
                         std::span<const std::uint8_t> usual, Type usual_type, const Nulls& nulls,
                         bool quotes_words) {
  constexpr std::size_t digits_in_a_double = 15;
  const bool is_whole = usual_type.is_number() && !usual_type.is_floating();
  std::optional<Family> usual_family;
  // No usual cell that is shorter can show anything new, but for its sign.
  std::size_t telling_size = 0;
  std::size_t counted = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const bool is_usual = usual[row] != 0 && !is_marked_as_text(cells[row], quotes_words);
    if (is_usual && cells[row].text.size() < telling_size &&
        (has(SureMinus) || cells[row].text[0] != '-')) {
      ++counted;
      continue;
    }
    add(cells[row], lines[row], nulls, quotes_words);
    // Once the decimal mark is sure, it does not matter what else a fraction might have been.
    if (is_usual && (!usual_type.is_floating() || has(SurelyPoint))) {
      usual_family = usual_family ? usual_family : shape_of(cells[row].text).family;
      telling_size =
          is_whole && !has(TooLongForDouble) ? digits_in_a_double + 1 : std::string_view::npos;
    }
  }
  values += counted;
  counts[static_cast<std::size_t>(usual_family.value_or(Family::Text))] += counted;
}

void Evidence::add(Evidence later) {
  values += later.values;
  errors += later.errors;
  for (std::size_t family = 0; family < family_count; ++family) {
    if (counts[family] == 0) {
      first_of_family[family] = std::move(later.first_of_family[family]);
    }
    counts[family] += later.counts[family];
  }
  for (unsigned fresh = later.clues & ~clues; fresh != 0; fresh &= fresh - 1) {
    first_with_clue[lowest_bit(fresh)] = std::move(later.first_with_clue[lowest_bit(fresh)]);
  }
  clues |= later.clues;
  has_null_words |= later.has_null_words;
}

Family Evidence::family() const {
  auto sound = counts;
  sound[static_cast<std::size_t>(Family::Text)] -= errors;
  const auto* const most = std::ranges::max_element(sound);
  const auto usual = static_cast<Family>(most - sound.begin());
  const bool prevails = 5 * *most >= 4 * (values - errors) && !has(Code) &&
                        (usual != Family::Number || has(SurelyNumber));
  return prevails ? usual : Family::Text;
}

bool Evidence::is_text() const {
  return given_type ? given_type->is_coded() || given_type == Type::Char : family() == Family::Text;
}

void Evidence::refuse(const Example& example, std::string_view complaint) const {
  refuse_cell(example.line, name, example.text, complaint);
}

void Evidence::refuse_any(Clue clue, std::string_view complaint) const {
  if (has(clue)) {
    refuse(first_with_clue[clue], complaint);
  }
}

std::vector<Evidence> no_evidence(const Layout& layout, const CsvOptions& options) {
  std::vector<Evidence> columns;
  const ColumnNames names(layout.names);
  for (const std::string& name : names.usable()) {
    columns.emplace_back().name = name;
  }
  for (const auto& [name, type] : options.types) {
    columns[names.index_of(name)].given_type = type;
  }
  return columns;
}

std::vector<ColumnPlan> plan_columns(const std::vector<Evidence>& columns, const Layout& layout,
                                     const CsvOptions& options) {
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

std::vector<ColumnPlan> guess_plans(const std::vector<Evidence>& columns, const Layout& layout,
                                    const CsvOptions& options) {
  const Planner planner(columns, layout, options);
  std::vector<ColumnPlan> plans;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    try {
      plans.push_back(planner.plan(columns[index], index));
    } catch (const Error&) {
      plans.push_back({index, {columns[index].name, Type::String}});
    }
  }
  return plans;
}

} // namespace tickgraph::csv
