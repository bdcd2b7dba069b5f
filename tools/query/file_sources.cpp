#include "tools/query/file_sources.hpp"

#include "tools/query/key_bindings.hpp"

#include <tickgraph/connectors.hpp>

#include <algorithm>
#include <utility>

namespace tickgraph {
namespace {

void bind_text_options(KeyBindings& keys, CsvOptions& options) {
  keys.bind("day_first", options.day_first, &Json::boolean);
  keys.bind("time_zone", options.time_zone, &Json::text);
  keys.bind("encoding", options.encoding, &Json::text);
  keys.bind("null_values", options.null_values, &Json::texts);
  keys.bind("types", options.types, [](const Json& object) {
    std::map<std::string, Type> types;
    for (const Field& field : object.schema()) {
      types[field.name] = field.type;
    }
    return types;
  });
}

void bind_csv_options(KeyBindings& keys, CsvOptions& options) {
  keys.bind("delimiter", options.delimiter, &Json::character);
  keys.bind("skip_rows", options.skip_rows, &Json::integer);
  keys.bind("header", options.header, &Json::boolean);
  keys.bind("skip_totals", options.skip_totals, &Json::boolean);
  keys.bind("decimal", options.decimal, &Json::character);
  keys.bind("quoting", options.quoting, &Json::boolean);
  bind_text_options(keys, options);
}

/// Files with the options of their formats.
struct Files {
  [[nodiscard]] std::unique_ptr<BatchSource> open(const std::filesystem::path& path) const {
    const FileFormat format = format_of(path);
    return format == FileFormat::Csv ? open_csv(path, csv)
           : format == FileFormat::Parquet
               ? open_parquet(path, parquet)
               : open_json_lines(path, {csv.day_first, csv.time_zone, csv.encoding, csv.null_values,
                                        csv.types, parquet.columns});
  }

  std::vector<std::filesystem::path> paths;
  CsvOptions csv;
  ParquetOptions parquet;
};

/// Each "file" of `arguments`, which it reads by `keys` and by those of the files' formats.
Files files_of(const Json& arguments, KeyBindings keys, SourceContext& context) {
  std::vector<std::string> files;
  keys.bind("file", files, &Json::texts);
  CsvOptions csv;
  ParquetOptions parquet;
  if (arguments.find("file") == nullptr) {
    bind_csv_options(keys, csv);
    keys.read(arguments); // A misspelled "file" gets its suggestion.
  }
  files = arguments.require("file").texts();
  if (files.empty()) {
    arguments.require("file").refuse("\"file\" lists no file");
  }
  const auto has = [&](FileFormat format) {
    return std::ranges::any_of(
        files, [&](const std::string& file) { return format_of(context.folder / file) == format; });
  };
  if (has(FileFormat::Csv)) {
    bind_csv_options(keys, csv);
  } else if (has(FileFormat::JsonLines)) {
    bind_text_options(keys, csv);
  }
  if (has(FileFormat::Parquet) || has(FileFormat::JsonLines)) {
    keys.bind("columns", parquet.columns, &Json::texts);
  }
  if (has(FileFormat::Parquet)) {
    keys.bind("cache_bytes", parquet.cache_bytes, [](const Json& bytes) {
      if (bytes.integer() < 0) {
        bytes.refuse("cache_bytes cannot be negative");
      }
      return static_cast<std::size_t>(bytes.integer());
    });
  }
  keys.read(arguments);
  std::vector<std::filesystem::path> paths;
  paths.reserve(files.size());
  for (const std::string& file : files) {
    paths.push_back(context.files_read.emplace_back(context.folder / file));
  }
  return {std::move(paths), std::move(csv), std::move(parquet)};
}

std::vector<std::unique_ptr<BatchSource>> open_sources(const Json& arguments, KeyBindings keys,
                                                       SourceContext& context) {
  const Files files = files_of(arguments, std::move(keys), context);
  std::vector<std::unique_ptr<BatchSource>> sources;
  sources.reserve(files.paths.size());
  for (const std::filesystem::path& path : files.paths) {
    sources.push_back(files.open(path));
  }
  return sources;
}

FileFormat stream_format(const Json& arguments, const std::string& file) {
  const Json* format = arguments.find("format");
  if (format == nullptr) {
    return file == "-" ? FileFormat::Csv : format_of(file);
  }
  if (format->text() != "csv" && format->text() != "jsonl") {
    format->refuse(R"(the format is '{}' but must be "csv" or "jsonl")", format->text());
  }
  return format->text() == "csv" ? FileFormat::Csv : FileFormat::JsonLines;
}

} // namespace

Table read_source(const Json& arguments, SourceContext& context) {
  const Json object = arguments.keywords("file");
  const Files files = files_of(object, {}, context);
  if (files.paths.size() > 1) {
    object.require("file").refuse("read takes one file; read each, and merge the tables");
  }
  const std::filesystem::path& path = files.paths[0];
  return format_of(path) == FileFormat::Csv ? read_csv(context.runtime, path, files.csv)
                                            : context.runtime.new_table(*files.open(path));
}

Table replay_source(const Json& arguments, SourceContext& context) {
  ReplayOptions options;
  KeyBindings keys;
  keys.bind("time", options.time, &Json::text);
  keys.bind("unit", options.unit, &Json::text);
  keys.bind("blink", options.blink, &Json::boolean);
  keys.bind("sort", options.sort, &Json::boolean);
  const Json object = arguments.keywords("file");
  auto sources = open_sources(object, keys, context);
  options.time = object.require("time").text();
  context.has_finite_input = true;
  context.has_replay = true;
  return context.graph.value().replay(std::move(sources), options);
}

Table stream_source(const Json& arguments, SourceContext& context) {
  const Json* named = arguments.find("file");
  const std::string file = named != nullptr ? named->text() : "-";
  StreamOptions options{.format = stream_format(arguments, file)};
  Schema schema;
  bool blink = false;
  std::string read_above;
  KeyBindings keys;
  keys.bind("file", read_above, &Json::text);
  keys.bind("format", read_above, &Json::text);
  keys.bind("columns", schema, &Json::schema);
  keys.bind("follow", options.follow, &Json::boolean);
  keys.bind("blink", blink, &Json::boolean);
  keys.bind("time_zone", options.time_zone, &Json::text);
  keys.bind("day_first", options.day_first, &Json::boolean);
  keys.bind("null_values", options.null_values, &Json::texts);
  if (options.format == FileFormat::Csv) {
    keys.bind("delimiter", options.delimiter, &Json::character);
    keys.bind("header", options.header, &Json::boolean);
    keys.bind("skip_totals", options.skip_totals, &Json::boolean);
    keys.bind("decimal", options.decimal, &Json::character);
    keys.bind("quoting", options.quoting, &Json::boolean);
  }
  keys.read(arguments);
  static_cast<void>(arguments.require("columns"));
  if (file == "-" && std::exchange(context.reads_standard_input, true)) {
    arguments.refuse("only one table can read standard input; build the others on that one");
  }
  const std::filesystem::path path = file == "-"
                                         ? std::filesystem::path(file)
                                         : context.files_read.emplace_back(context.folder / file);
  const UpdateGraph& graph = context.graph.value();
  const auto fed_by = [&](const Writer& writer) {
    context.feeds.push_back({TextStream(path, schema, options), writer, graph});
    return writer.table();
  };
  context.has_finite_input = true;
  return blink ? fed_by(graph.publisher(schema)) : fed_by(graph.input_table(schema));
}

} // namespace tickgraph
