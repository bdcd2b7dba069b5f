#include "connectors/stream/csv_decoder.hpp"

#include "base/errors.hpp"
#include "connectors/column_names.hpp"

#include <algorithm>

namespace tickgraph::csv {
namespace {

/// Few, since a stream whose header is missing says nothing until they have arrived.
constexpr std::int64_t most_title_lines = 10;

/// A row, as one delimiter splits it.
struct Candidate {
  Candidate(const LooseRow& row, char delimiter, const std::vector<ColumnPlan>& plans)
      : layout{delimiter, 0, {}}, bytes(row.bytes), is_blank(row.filled() == 0) {
    for (const Cell& cell : row.cells) {
      layout.names.emplace_back(trim(cell.text));
    }
    const ColumnNames names(layout.names);
    matches = std::ranges::count_if(
        plans, [&](const ColumnPlan& plan) { return names.find(plan.field.name).has_value(); });
  }

  [[nodiscard]] bool beats(const Candidate& other) const {
    return std::pair(matches, layout.names.size()) >
           std::pair(other.matches, other.layout.names.size());
  }

  Layout layout;
  std::size_t bytes;
  bool is_blank;
  /// How many of the wanted columns it names.
  std::ptrdiff_t matches;
};

/// Nothing unless a row is whole.
std::optional<Candidate> best_candidate(std::string_view text, const CsvOptions& options,
                                        const std::vector<ColumnPlan>& plans) {
  const std::optional<char> delimiter = options.delimiter;
  std::optional<Candidate> best;
  for (const char tried : delimiter ? std::string(1, *delimiter) : "," + std::string(delimiters)) {
    if (const auto row =
            text.empty() ? std::nullopt : LooseRow::parse(text, {tried, options.quoting})) {
      if (Candidate candidate(*row, tried, plans); !best || candidate.beats(*best)) {
        best = std::move(candidate);
      }
    }
  }
  return best;
}

void find_columns(const Layout& header, std::int64_t line, std::vector<ColumnPlan>& plans) try {
  const ColumnNames names(header.names);
  for (ColumnPlan& plan : plans) {
    plan.index = names.index_of(plan.field.name);
  }
} catch (const Error& error) {
  fail(ErrorKind::BadInput, "line {}, the header: {}", line, error.what());
}

} // namespace

StreamDecoder::StreamDecoder(std::vector<ColumnPlan> plans, CsvOptions options)
    : plans_(std::move(plans)), options_(std::move(options)) {
  for (const ColumnPlan& plan : plans_) {
    options_.types[plan.field.name] = plan.field.type;
  }
  validate(options_);
  zone_named(options_.time_zone);
}

std::shared_ptr<arrow::RecordBatch> StreamDecoder::next() {
  if (!rows_) {
    const std::optional<Layout> layout =
        options_.header == false
            ? Layout{options_.delimiter.value_or(','), 0, std::vector<std::string>(plans_.size())}
            : find_header();
    if (!layout) {
      return nullptr;
    }
    for (ColumnPlan& plan : plans_) {
      plan.doubts_point = plan.doubts_decimal && layout->delimiter == ';';
    }
    converter_.emplace(plans_, *layout, options_);
    rows_.emplace(std::move(head_), layout->dialect(options_));
  }
  return converter_.value().next(*rows_);
}

std::optional<Layout> StreamDecoder::find_header() {
  while (true) {
    const std::int64_t line = head_.line();
    const auto row = best_candidate(head_.window(), options_, plans_);
    if (!row && head_.extend()) {
      continue;
    }
    if (!row && !head_.is_growing() && !head_.window().empty()) {
      fail(ErrorKind::BadInput, "line {}: a quote in the header is never closed", line);
    }
    if (not_the_header_ && (row ? line > most_title_lines + 1 : !head_.is_growing())) {
      std::rethrow_exception(not_the_header_);
    }
    if (!row) {
      return std::nullopt;
    }
    head_.consume(row->bytes);
    try {
      if (!row->is_blank) {
        find_columns(row->layout, line, plans_);
        return row->layout;
      }
    } catch (const Error&) {
      // A title names none of the columns.
      if (row->matches > 0) {
        throw;
      }
      not_the_header_ = not_the_header_ ? not_the_header_ : std::current_exception();
    }
  }
}

} // namespace tickgraph::csv
