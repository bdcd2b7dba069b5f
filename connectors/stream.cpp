#include "base/errors.hpp"
#include "base/limits.hpp"
#include "connectors/arrow_bridge.hpp"
#include "connectors/formats.hpp"
#include "connectors/json/decoder.hpp"

#include <tickgraph/stream.hpp>

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace tickgraph {
namespace {

/// Bytes that are read without waiting.
class Tap {
public:
  Tap(std::filesystem::path path, bool follow) : path_(std::move(path)), follows_(follow) {
    if (path_ != "-" && ::access(path_.c_str(), R_OK) != 0) {
      refuse();
    }
  }
  Tap(const Tap&) = delete;
  Tap& operator=(const Tap&) = delete;
  ~Tap() {
    if (descriptor_ >= 0) {
      ::close(descriptor_);
    }
  }

  /// Empty at the end, and nothing if more may come. Valid until the next call.
  std::optional<std::string_view> read() {
    if (descriptor_ < 0) {
      open();
    }
    pollfd wanted{descriptor_, POLLIN, 0};
    if (::poll(&wanted, 1, 0) <= 0) {
      return std::nullopt;
    }
    const ssize_t count = ::read(descriptor_, buffer_.data(), buffer_.size());
    if (count < 0 && errno != EAGAIN && errno != EINTR) {
      refuse();
    }
    if (count < 0 || (count == 0 && may_grow())) {
      return std::nullopt;
    }
    return std::string_view(buffer_.data(), static_cast<std::size_t>(count));
  }

private:
  [[noreturn]] static void refuse() {
    fail(ErrorKind::BadInput, "{}", std::generic_category().message(errno));
  }

  /// Not before the first read, since opening a named pipe sets its writer going.
  void open() {
    descriptor_ = path_ == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : ::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor_ < 0) {
      refuse();
    }
  }

  [[nodiscard]] bool may_grow() const {
    struct stat file = {};
    if (!follows_ || ::fstat(descriptor_, &file) != 0 || !S_ISREG(file.st_mode)) {
      return false;
    }
    if (file.st_size < ::lseek(descriptor_, 0, SEEK_CUR)) {
      fail(ErrorKind::BadInput, "the file became shorter while it was followed");
    }
    return true;
  }

  std::filesystem::path path_;
  int descriptor_ = -1;
  bool follows_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 17);
};

/// CSV whose types are given, so that no row need be seen twice.
class CsvDecoder {
public:
  CsvDecoder(const Schema& schema, const StreamOptions& options)
      : schema_(to_arrow(schema)), options_(options), zone_(csv::zone_named(options.time_zone)) {
    CsvOptions as_for_file{.delimiter = options.delimiter};
    for (const Field& field : schema) {
      as_for_file.types[field.name] = field.type;
      plans_.push_back({.index = plans_.size(),
                        .field = field,
                        .day_first = options.day_first.value_or(true),
                        .doubts_day_first = !options.day_first,
                        .types_option = "columns"});
    }
    csv::validate(as_for_file);
  }

  csv::Text& text() { return rows_ ? rows_->text() : head_; }

  [[nodiscard]] bool has_started() const { return rows_.has_value(); }
  /// Makes it look for the header again.
  void restart() { rows_.reset(); }

  /// A null pointer if no further row is whole.
  std::shared_ptr<arrow::RecordBatch> next() {
    if (!(rows_ || start()) || !rows_->next_block()) {
      return nullptr;
    }
    arrow::ArrayDataVector arrays;
    for (const csv::ColumnPlan& plan : plans_) {
      arrays.push_back(csv::make_array(rows_->column(plan.index), rows_->lines(), plan, {{}, {}},
                                       zone_, schema_->fields()[arrays.size()]->type()));
    }
    return arrow::RecordBatch::Make(schema_, std::ssize(rows_->lines()), std::move(arrays));
  }

private:
  /// Returns false until the header is whole.
  bool start() {
    std::vector<std::string> names;
    while (options_.header && names.empty()) {
      const auto row = head_.window().empty()
                           ? std::nullopt
                           : csv::LooseRow::parse(head_.window(), options_.delimiter);
      if (row) {
        for (const csv::Cell& cell : row->filled() > 0 ? row->cells : std::vector<csv::Cell>()) {
          names.emplace_back(cell.text);
        }
        head_.consume(row->bytes);
      } else if (!head_.extend()) {
        if (!head_.is_growing() && !head_.window().empty()) {
          fail(ErrorKind::BadInput, "line {}: a quote in the header is never closed", head_.line());
        }
        return false;
      }
    }
    try {
      for (csv::ColumnPlan& plan : plans_) {
        plan.index = options_.header ? find_column(plan.field.name, names) : plan.index;
      }
    } catch (const Error& error) {
      fail(ErrorKind::BadInput, "line {}, the header: {}", head_.line() - 1, error.what());
    }
    rows_.emplace(std::move(head_), options_.delimiter,
                  options_.header ? names.size() : plans_.size(), false, false);
    return true;
  }

  std::shared_ptr<arrow::Schema> schema_;
  StreamOptions options_;
  std::optional<TimeZone> zone_;
  std::vector<csv::ColumnPlan> plans_;
  /// The text, until `rows_` takes it over.
  csv::Text head_;
  std::optional<csv::RowReader> rows_;
};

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
    if (options.format == FileFormat::Csv) {
      cells.emplace(schema, options);
    } else {
      objects.emplace(schema, schema.names(), options.time_zone, "columns");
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
      Owned<ArrowArray> exported;
      check(arrow::ExportRecordBatch(*rows, &exported));
      importer.add(exported);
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
  std::optional<CsvDecoder> cells;
  std::optional<json::Decoder> objects;
  csv::Text json_text;
  /// What has arrived since the last read that held the end of a line.
  std::string unended;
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
  // Decoding costs by the text that waits, so a long line is handed over only once.
  if (!bytes->empty() && bytes->find('\n') == std::string_view::npos &&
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
