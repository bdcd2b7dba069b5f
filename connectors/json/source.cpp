#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"
#include "connectors/csv/arrays.hpp"
#include "connectors/csv/survey.hpp"
#include "connectors/json/decoder.hpp"

#include <algorithm>
#include <ranges>

namespace tickgraph {
namespace json {
namespace {

/// What the values of one key have shown. Those in arrays count as the others do.
struct KeySurvey {
  void add(const Key& key, std::span<const std::int64_t> lines, const csv::Nulls& nulls) {
    for (std::size_t level = 0; level < key.levels.size(); ++level) {
      for (const Token& token : key.levels[level]) {
        const std::string_view text = token.cell.text;
        depth = std::max(depth, token.items ? level + 1 : 0);
        has_bare_values |= !token.cell.quoted && !text.empty();
        has_text |= token.cell.quoted && text != "NaN" && text != "Infinity" && text != "-Infinity";
      }
      if (!key.levels[level].empty() && !evidence.is_settled()) {
        add(Cells(key.levels[level], lines), nulls);
      }
    }
  }

  void add(const Cells& block, const csv::Nulls& nulls) {
    // A guess at the type spares a close look at the cells that have its usual spelling.
    const Type guess = evidence.has(csv::HasTime)         ? Type::Instant
                       : evidence.has(csv::HasNoZone)     ? Type::Date
                       : evidence.has(csv::PointFraction) ? Type::Double
                                                          : Type::Long;
    const csv::ColumnPlan plan{0, {"", guess}};
    const std::optional<TimeZone> no_zone;
    csv::Evidence later;
    later.add_block(block.cells, block.lines,
                    csv::ArrayMaker(block.cells, plan, nulls, no_zone).usual(), guess, nulls, true);
    evidence.add(std::move(later));
  }

  /// JSON has numbers and booleans of its own, so strings alone stand only for what it lacks.
  [[nodiscard]] bool is_text() const {
    const csv::Family family = evidence.family();
    return has_text && !has_bare_values &&
           (family == csv::Family::Number || family == csv::Family::Bool ||
            evidence.counts[static_cast<std::size_t>(family)] < evidence.values);
  }

  csv::Evidence evidence;
  /// Of arrays within arrays.
  std::size_t depth = 0;
  /// Numbers and booleans.
  bool has_bare_values = false;
  /// Strings, other than those that stand for numbers which are not finite.
  bool has_text = false;
};

/// Goes through the file, and gives a decoder for the `wanted` keys, or else for all in the order
/// in which they first show.
Decoder survey(const csv::TextFile& file, const CsvOptions& options,
               const std::vector<std::string>& wanted) {
  const csv::Nulls nulls(layout_of({}), options);
  ObjectReader objects = wanted.empty() ? ObjectReader() : ObjectReader(wanted);
  std::vector<KeySurvey> surveys;
  bool has_rows = false;
  for (csv::Text text(file); objects.next_block(text);) {
    has_rows |= !objects.lines().empty();
    surveys.resize(objects.keys().size());
    for (std::size_t index = 0; index < surveys.size(); ++index) {
      surveys[index].add(objects.keys()[index], objects.lines(), nulls);
    }
  }
  std::vector<std::string> keys;
  for (const Key& key : objects.keys()) {
    if (has_rows && !key.was_met()) {
      fail(ErrorKind::UnknownName, "no object has the key '{}' that 'columns' lists", key.name);
    }
    keys.push_back(key.name);
  }
  // A file with no rows shows no names, but the options may.
  if (keys.empty() && !has_rows) {
    std::ranges::copy(std::views::keys(options.types), std::back_inserter(keys));
  }
  if (keys.empty()) {
    fail(ErrorKind::BadInput, "the file has no object with a key; to read it as an empty table, "
                              "give its columns in the option 'types'");
  }
  surveys.resize(keys.size());
  const csv::Layout layout = layout_of(keys);

  std::vector<csv::Evidence> columns = csv::no_evidence(layout, options);
  std::vector<std::optional<Type>> given(columns.size());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    csv::Evidence& column = columns[index];
    given[index] = column.given_type;
    if (column.given_type || surveys[index].is_text()) {
      column.given_type = column.given_type.value_or(Type::String).scalar();
    }
    column.add(std::move(surveys[index].evidence));
  }
  std::vector<csv::ColumnPlan> plans = csv::plan_columns(columns, layout, options);
  for (csv::ColumnPlan& plan : plans) {
    for (std::size_t level = 0; level < surveys[plan.index].depth; ++level) {
      plan.field.type = Type::vector_of(plan.field.type);
    }
    plan.field.type = given[plan.index].value_or(plan.field.type);
  }
  return {keys, std::move(plans), options};
}

class Source final : public RecordBatchSource {
public:
  Source(const csv::TextFile& file, Decoder decoder)
      : RecordBatchSource(file.path, decoder.schema()), text_(file), decoder_(std::move(decoder)) {}

private:
  std::shared_ptr<arrow::RecordBatch> read() override { return decoder_.next(text_); }

  csv::Text text_;
  Decoder decoder_;
};

} // namespace
} // namespace json

std::unique_ptr<BatchSource> open_json_lines(const std::filesystem::path& path,
                                             const JsonOptions& options) try {
  const csv::TextFile file(path, options.encoding);
  return std::make_unique<json::Source>(file, json::survey(file,
                                                           {.decimal = '.',
                                                            .day_first = options.day_first,
                                                            .time_zone = options.time_zone,
                                                            .null_values = options.null_values,
                                                            .types = options.types},
                                                           options.columns));
} catch (...) {
  throw error_in(path);
}

} // namespace tickgraph
