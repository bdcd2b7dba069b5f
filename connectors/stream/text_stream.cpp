#include "base/errors.hpp"
#include "base/limits.hpp"
#include "connectors/arrow_bridge.hpp"
#include "connectors/formats.hpp"
#include "connectors/json/decoder.hpp"
#include "connectors/stream/csv_decoder.hpp"
#include "connectors/stream/tap.hpp"

#include <tickgraph/stream.hpp>

namespace tickgraph {
namespace {

std::vector<csv::ColumnPlan> plans_for(const Schema& schema, const StreamOptions& options) {
  std::vector<csv::ColumnPlan> plans;
  plans.reserve(schema.size());
  for (const Field& field : schema) {
    plans.push_back({.index = plans.size(),
                     .field = field,
                     .decimal = options.decimal.value_or('.'),
                     .day_first = options.day_first.value_or(true),
                     .doubts_decimal = !options.decimal,
                     .doubts_day_first = !options.day_first,
                     .types_option = "columns"});
  }
  return plans;
}

CsvOptions as_for_file(const std::filesystem::path& path, const StreamOptions& options) {
  const bool has_tabs = !options.delimiter && FileName(path).says_tabs();
  return {.delimiter = has_tabs ? '\t' : options.delimiter,
          .header = options.header,
          .skip_totals = options.skip_totals,
          .decimal = options.decimal,
          .time_zone = options.time_zone,
          .null_values = options.null_values,
          .quoting = options.quoting};
}

std::string name_of(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

} // namespace

struct TextStream::State {
  State(const std::filesystem::path& path, const Schema& schema, const StreamOptions& options)
      : name(name_of(path)), tap(path, options.follow) {
    if (options.format == FileFormat::Parquet || !FileName(path).compression.empty()) {
      fail(ErrorKind::InvalidArgument, "a stream is CSV or JSON Lines, and not compressed");
    }
    if (options.format == FileFormat::JsonLines && options.decimal) {
      fail(ErrorKind::InvalidArgument, "'decimal' is only for CSV");
    }
    if (options.format == FileFormat::Csv) {
      cells.emplace(plans_for(schema, options), as_for_file(path, options));
    } else {
      objects.emplace(schema.names(), plans_for(schema, options), as_for_file(path, options));
    }
    export_schema(schema, &exported_schema);
  }

  csv::Text& text() { return cells ? cells->text() : json_text; }
  std::shared_ptr<arrow::RecordBatch> next() {
    return cells ? cells->next() : objects.value().next(json_text);
  }

  /// `bytes` are empty at the end.
  void decode(std::string_view bytes, ArrowImporter& importer) {
    bytes.empty() ? text().finish() : text().feed(bytes);
    while (const auto rows = next()) {
      add_rows(importer, *rows);
    }
  }

  /// Stops at a bad line and notes its error, so that the rows before it are not lost.
  Batch decode_by_lines(std::string_view bytes) {
    ArrowImporter importer(exported_schema);
    try {
      while (!bytes.empty()) {
        const std::string_view line = csv::first_line(bytes);
        decode(line, importer);
        bytes.remove_prefix(line.size());
      }
    } catch (...) {
      failure = std::current_exception();
    }
    return importer.take_all();
  }

  std::exception_ptr failure;
  std::string name;
  Tap tap;
  Owned<ArrowSchema> exported_schema;
  std::optional<csv::StreamDecoder> cells;
  std::optional<json::Decoder> objects;
  csv::Text json_text;
  /// What has arrived since the last read that could have ended a row.
  std::string unended;
  /// Whether the text so far surely ends within quotes.
  bool awaits_quote = false;
};

TextStream::TextStream(const std::filesystem::path& path, const Schema& schema,
                       const StreamOptions& options) try
    : state_(std::make_unique<State>(path, schema, options)) {
} catch (...) {
  throw error_in(name_of(path));
}

TextStream::TextStream(TextStream&&) noexcept = default;
TextStream& TextStream::operator=(TextStream&&) noexcept = default;
TextStream::~TextStream() = default;

bool TextStream::has_ended() const { return !state_->failure && !state_->text().is_growing(); }

std::optional<Batch> TextStream::poll() try {
  if (state_->failure) {
    std::rethrow_exception(state_->failure);
  }
  const auto bytes = has_ended() ? std::nullopt : state_->tap.read();
  if (!bytes) {
    return std::nullopt;
  }
  // Decoding costs by the text that waits, so a long row is handed over only when it may have
  // ended.
  if (!bytes->empty() &&
      bytes->find_first_of(state_->awaits_quote ? "\"" : "\r\n") == std::string_view::npos &&
      state_->unended.size() <= longest_row_mib << 20) {
    state_->unended += *bytes;
    return ArrowImporter(state_->exported_schema).take_all();
  }
  state_->text().feed(std::exchange(state_->unended, {}));
  const csv::Text undecoded = state_->text();
  const bool lacks_header = state_->cells && !state_->cells->has_started();
  try {
    // A new one each time, so that an endless stream's strings do not gather in one dictionary.
    ArrowImporter importer(state_->exported_schema);
    state_->decode(*bytes, importer);
    state_->awaits_quote = !state_->text().window().empty() && !bytes->ends_with('\r') &&
                           bytes->find('"') == std::string_view::npos;
    return importer.take_all();
  } catch (...) {
    state_->failure = std::current_exception();
  }
  if (lacks_header) {
    state_->cells->restart();
  }
  state_->text() = undecoded;
  return state_->decode_by_lines(*bytes);
} catch (...) {
  throw error_in(state_->name);
}

} // namespace tickgraph
