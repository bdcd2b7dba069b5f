#include "tools/trace/reader.hpp"

#include "base/errors.hpp"
#include "tools/input_file.hpp"
#include "tools/readable.hpp"
#include "tools/trace/totals.hpp"

#include <simdjson.h>

#include <algorithm>
#include <map>
#include <optional>

namespace tickgraph::trace {
namespace {

constexpr std::size_t longest_line = 16 << 20;

/// Names are copied and printed again for each record that refers to them.
std::string shortened(std::string_view name) {
  constexpr std::size_t longest = 400;
  return std::string(name.substr(0, longest)) + (name.size() > longest ? "..." : "");
}

/// The fields of one record.
class Fields {
public:
  explicit Fields(simdjson::dom::object object) : object_(object) {}

  [[nodiscard]] bool has(std::string_view name) const {
    return object_[name].error() == simdjson::SUCCESS && !object_[name].is_null();
  }

  template <class T> [[nodiscard]] T get(std::string_view name) const {
    T value{};
    if (object_[name].get(value) != simdjson::SUCCESS) {
      fail(ErrorKind::BadInput, "the field '{}' is missing or has the wrong type", name);
    }
    return value;
  }

  [[nodiscard]] std::int64_t number(std::string_view name) const {
    const auto value = get<std::int64_t>(name);
    if (value < -largest_number || value > largest_number) {
      fail(ErrorKind::BadInput, "the field '{}' is out of range", name);
    }
    return value;
  }

  [[nodiscard]] std::string text(std::string_view name) const {
    return std::string(get<std::string_view>(name));
  }
  [[nodiscard]] std::string label(std::string_view name) const {
    return shortened(get<std::string_view>(name));
  }
  [[nodiscard]] std::size_t count(std::string_view name) const {
    return static_cast<std::size_t>(std::max<std::int64_t>(number(name), 0));
  }
  [[nodiscard]] Duration duration(std::string_view name) const { return Duration(count(name)); }
  [[nodiscard]] SteadyTime start() const { return SteadyTime(Duration(number("start_ns"))); }

private:
  simdjson::dom::object object_;
};

Table table_of(const Fields& fields) {
  Table table{fields.number("table"),
              fields.label("name"),
              fields.has("graph") ? fields.label("graph") : "",
              "",
              "",
              {}};
  for (const auto [name, arguments] : fields.get<simdjson::dom::object>("op")) {
    table.operation = shortened(name);
    table.arguments_json = shortened(simdjson::minify(arguments));
  }
  for (const simdjson::dom::element parent : fields.get<simdjson::dom::array>("parents")) {
    table.parents.push_back(parent.get_int64());
  }
  return table;
}

Cycle cycle_of(const Fields& fields) {
  Cycle cycle{};
  cycle.graph = fields.label("graph");
  cycle.step = fields.number("step");
  cycle.time = parse_instant(fields.get<std::string_view>("time"));
  cycle.start = fields.start();
  cycle.end = cycle.start + fields.duration("duration_ns");
  cycle.late = fields.duration("late_ns");
  cycle.target = fields.duration("target_ns");
  cycle.queued_rows = fields.number("queued_rows");
  return cycle;
}

Run run_of(const Fields& fields, bool is_listener) {
  const SteadyTime start = fields.start();
  return {fields.number("table"),
          is_listener,
          static_cast<int>(fields.number("thread")),
          start - fields.duration("wait_ns"),
          start,
          start + fields.duration("run_ns"),
          fields.count("added"),
          fields.count("removed"),
          fields.count("modified"),
          fields.count("bytes")};
}

Window window_of(const Fields& fields) {
  const double millis = std::clamp(fields.get<double>("length_ms"), 0.0, 1e11);
  Window window{Duration(static_cast<std::int64_t>(millis * 1e6)), {}};
  for (const auto [name, item] : fields.get<simdjson::dom::object>("pools")) {
    const Fields pool(item.get_object());
    window.pools.emplace_back(shortened(name),
                              PoolStats{pool.number("capacity"), pool.number("held"),
                                        pool.number("borrows"), pool.number("misses"),
                                        pool.number("discards")});
  }
  return window;
}

class FileReader {
public:
  /// Reads the `start` record.
  explicit FileReader(std::filesystem::path path)
      : path_(std::move(path)), file_(open_for_reading(path_)) {
    placed([&] {
      const std::optional<Fields> start = next();
      if (!start || !start->has("event") || start->text("event") != "start") {
        fail(ErrorKind::BadInput, "this is no trace: it does not begin with a 'start' record");
      }
      if (start->number("version") > format_version) {
        fail(ErrorKind::BadInput, "the trace has version {}, and this tickgraph reads up to {}",
             start->number("version"), format_version);
      }
      part = start->has("part") ? start->number("part") : 0;
      origin = start->has("origin_ns") ? start->get<std::int64_t>("origin_ns") : 0;
      if (start->has("slower_than_ns")) {
        notes.push_back(fmt::format("Only cycles slower than {} were traced.",
                                    readable(start->duration("slower_than_ns"))));
      }
    });
  }

  void read(const RecordSink& sink) {
    placed([&] {
      while (const std::optional<Fields> fields = next()) {
        take(*fields, sink);
      }
    });
    end_cycle(sink);
  }

  std::int64_t part = 0;
  /// Tells one runtime from another.
  std::int64_t origin = 0;
  std::vector<std::string> notes;

private:
  template <class Work> void placed(Work work) {
    try {
      work();
    } catch (const std::exception& error) {
      fail(ErrorKind::BadInput, "{}:{}: {}", path_.string(), line_number_, error.what());
    }
  }

  std::optional<Fields> next() {
    while (file_.getline(line_.get(), longest_line)) {
      ++line_number_;
      const bool is_ended = !file_.eof();
      const std::string_view text(line_.get(),
                                  static_cast<std::size_t>(file_.gcount()) - (is_ended ? 1 : 0));
      if (text.find_first_not_of(" \r") == std::string_view::npos) {
        continue;
      }
      simdjson::dom::object object;
      if (parser_.parse(text.data(), text.size(), false).get(object) == simdjson::SUCCESS) {
        return Fields(object);
      }
      if (is_ended) {
        fail(ErrorKind::BadInput, "the line is not a JSON object");
      }
      notes.push_back(fmt::format("{} is cut off in line {}, and was read up to there.",
                                  path_.string(), line_number_));
    }
    if (!file_.eof()) {
      ++line_number_;
      fail(ErrorKind::BadInput, "the line cannot be read, or is longer than {} bytes",
           longest_line);
    }
    return std::nullopt;
  }

  void take(const Fields& fields, const RecordSink& sink) {
    const auto event = fields.get<std::string_view>("event");
    if (event == "node" || event == "listener") {
      if (!cycle_ || cycle_->step != fields.number("step")) {
        fail(ErrorKind::BadInput, "a '{}' record must follow that of its cycle", event);
      }
      cycle_->runs.push_back(run_of(fields, event == "listener"));
      return;
    }
    end_cycle(sink);
    const auto give = [&](Record record) { sink(record); };
    if (event == "cycle") {
      cycle_ = cycle_of(fields);
    } else if (event == "table") {
      give(table_of(fields));
    } else if (event == "between") {
      give(Between{fields.label("graph"), fields.number("step"), fields.label("what"),
                   fields.has("table") ? fields.number("table") : 0, fields.start(),
                   fields.start() + fields.duration("run_ns")});
    } else if (event == "window") {
      give(window_of(fields));
    } else if (event == "dropped") {
      give(Dropped{fields.label("graph"), fields.number("first_step"), fields.number("last_step"),
                   fields.number("records")});
    } else if (event == "release") {
      give(Release{fields.number("table")});
    } else if (event == "failure") {
      give(Failure{fields.number("table"), fields.text("message")});
    }
  }

  void end_cycle(const RecordSink& sink) {
    if (cycle_) {
      Record record = std::move(*cycle_);
      cycle_.reset();
      sink(record);
    }
  }

  std::filesystem::path path_;
  std::ifstream file_;
  std::unique_ptr<char[]> line_ =
      std::make_unique_for_overwrite<char[]>(longest_line + simdjson::SIMDJSON_PADDING);
  std::size_t line_number_ = 0;
  simdjson::dom::parser parser_;
  std::optional<Cycle> cycle_;
};

/// Sorts the parts of a trace, and returns notes on those that are missing.
std::vector<std::string> put_in_order(std::vector<std::filesystem::path>& files) {
  const std::int64_t origin = FileReader(files[0]).origin;
  std::map<std::filesystem::path, std::int64_t> parts;
  for (const std::filesystem::path& file : files) {
    const FileReader reader(file);
    if (reader.origin != origin) {
      fail(ErrorKind::BadInput, "{} and {} are traces of different runs; name one at a time",
           files[0].string(), file.string());
    }
    if (!parts.emplace(weakly_canonical(file), reader.part).second) {
      fail(ErrorKind::InvalidArgument, "{} is named twice", file.string());
    }
  }
  const auto part_of = [&](const std::filesystem::path& file) {
    return parts[weakly_canonical(file)];
  };
  std::ranges::stable_sort(files, {}, part_of);
  std::vector<std::string> notes;
  for (std::size_t index = 1; index < files.size(); ++index) {
    if (part_of(files[index]) > part_of(files[index - 1]) + 1) {
      notes.push_back(fmt::format("The trace has a gap between {} and {}.",
                                  files[index - 1].string(), files[index].string()));
    }
  }
  return notes;
}

} // namespace

std::vector<std::string> read_files(std::vector<std::filesystem::path> files,
                                    const RecordSink& sink) {
  // A single file may be a pipe, which can be opened only once.
  std::vector<std::string> notes =
      files.size() > 1 ? put_in_order(files) : std::vector<std::string>();
  for (const std::filesystem::path& file : files) {
    FileReader reader(file);
    reader.read(sink);
    for (std::string& note : reader.notes) {
      if (std::ranges::find(notes, note) == notes.end()) {
        notes.push_back(std::move(note));
      }
    }
  }
  return notes;
}

} // namespace tickgraph::trace
