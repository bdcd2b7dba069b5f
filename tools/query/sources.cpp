#include "tools/query/sources.hpp"

#include <tickgraph/connectors.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

namespace tickgraph {
namespace {

Type type_named(const Json& name) {
  return name.at("", [&] { return Type::parse(name.text()); });
}

Schema schema_named(const Json& columns) {
  std::vector<Field> fields;
  fields.reserve(columns.members().size());
  for (const Json& column : columns.members()) {
    fields.push_back({column.key, type_named(column)});
  }
  return fields;
}

/// The keys that an object may have, and what to do with each.
class Keys {
public:
  template <class Target, class Read> void bind(std::string name, Target& target, Read read) {
    names_.push_back(std::move(name));
    readers_.emplace_back(
        [&target, read](const Json& value) { target = std::invoke(read, value); });
  }

  void read(const Json& object) const {
    object.allow_only(names_);
    for (std::size_t index = 0; index < names_.size(); ++index) {
      if (const Json* value = object.find(names_[index])) {
        value->at("", [&] { readers_[index](*value); });
      }
    }
  }

private:
  std::vector<std::string> names_;
  std::vector<std::function<void(const Json&)>> readers_;
};

void bind_type_options(Keys& keys, CsvOptions& options) {
  keys.bind("time_zone", options.time_zone, &Json::text);
  keys.bind("types", options.types, [](const Json& object) {
    std::map<std::string, Type> types;
    for (const Field& field : schema_named(object)) {
      types[field.name] = field.type;
    }
    return types;
  });
}

void bind_csv_options(Keys& keys, CsvOptions& options) {
  keys.bind("delimiter", options.delimiter, &Json::character);
  keys.bind("skip_rows", options.skip_rows, &Json::integer);
  keys.bind("header", options.header, &Json::boolean);
  keys.bind("skip_totals", options.skip_totals, &Json::boolean);
  keys.bind("decimal", options.decimal, &Json::character);
  keys.bind("day_first", options.day_first, &Json::boolean);
  keys.bind("encoding", options.encoding, &Json::text);
  keys.bind("null_values", options.null_values, &Json::texts);
  bind_type_options(keys, options);
}

/// Files with the options of their formats.
struct Files {
  [[nodiscard]] std::unique_ptr<BatchSource> open(const std::filesystem::path& path) const {
    const FileFormat format = format_of(path);
    return format == FileFormat::Csv       ? open_csv(path, csv)
           : format == FileFormat::Parquet ? open_parquet(path, parquet)
                                           : open_json_lines(path, {csv.time_zone, csv.types});
  }

  std::vector<std::filesystem::path> paths;
  CsvOptions csv;
  ParquetOptions parquet;
};

/// Each "file" of `arguments`, which it reads by `keys` and by those of the files' formats.
Files files_of(const Json& arguments, Keys keys, SourceContext& context) {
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
    bind_type_options(keys, csv);
  }
  if (has(FileFormat::Parquet)) {
    keys.bind("columns", parquet.columns, &Json::texts);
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

std::vector<std::unique_ptr<BatchSource>> open_sources(const Json& arguments, Keys keys,
                                                       SourceContext& context) {
  const Files files = files_of(arguments, std::move(keys), context);
  std::vector<std::unique_ptr<BatchSource>> sources;
  sources.reserve(files.paths.size());
  for (const std::filesystem::path& path : files.paths) {
    sources.push_back(files.open(path));
  }
  return sources;
}

Table read(const Json& arguments, SourceContext& context) {
  const Json object = arguments.keywords("file");
  const Files files = files_of(object, {}, context);
  if (files.paths.size() > 1) {
    object.require("file").refuse("read takes one file; read each, and merge the tables");
  }
  const std::filesystem::path& path = files.paths[0];
  return format_of(path) == FileFormat::Csv ? read_csv(context.runtime, path, files.csv)
                                            : context.runtime.new_table(*files.open(path));
}

Table replay(const Json& arguments, SourceContext& context) {
  ReplayOptions options;
  Keys keys;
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

Table stream(const Json& arguments, SourceContext& context) {
  const Json* named = arguments.find("file");
  const std::string file = named != nullptr ? named->text() : "-";
  StreamOptions options{.format = stream_format(arguments, file),
                        .delimiter = file.ends_with(".tsv") ? '\t' : ','};
  Schema schema;
  bool blink = false;
  std::string read_above;
  Keys keys;
  keys.bind("file", read_above, &Json::text);
  keys.bind("format", read_above, &Json::text);
  keys.bind("columns", schema, schema_named);
  keys.bind("follow", options.follow, &Json::boolean);
  keys.bind("blink", blink, &Json::boolean);
  keys.bind("time_zone", options.time_zone, &Json::text);
  if (options.format == FileFormat::Csv) {
    keys.bind("delimiter", options.delimiter, &Json::character);
    keys.bind("header", options.header, &Json::boolean);
    keys.bind("day_first", options.day_first, &Json::boolean);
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

Column column_of(const Json& column) {
  const Json object = column.keywords("values");
  object.allow_only({"type", "values"});
  const std::vector<Json>& items = object.require("values").items();
  const Json* stated = object.find("type");
  const Type type =
      stated != nullptr ? type_named(*stated) : object.require("values").value().type().element();
  if (type.scalar() == Type::Null) {
    column.refuse(R"(no value shows its type; write it like {{"type": "long", "values": []}})");
  }
  std::vector<Value> values;
  values.reserve(items.size());
  for (const Json& item : items) {
    values.push_back(item.at("", [&] { return value_for(type, item).to(type); }));
  }
  return Column::of(column.key, type, values);
}

Table new_table(const Json& arguments, SourceContext& context) {
  std::vector<Column> columns;
  for (const Json& column : arguments.members()) {
    columns.push_back(
        column.at(fmt::format("column '{}'", column.key), [&] { return column_of(column); }));
  }
  return context.runtime.new_table(Batch(std::move(columns)));
}

Table empty_table(const Json& arguments, SourceContext& context) {
  const Json object = arguments.keywords("size");
  object.allow_only({"size"});
  return context.runtime.empty_table(object.require("size").integer());
}

Table time_table(const Json& arguments, SourceContext& context) {
  std::string period;
  std::optional<Instant> start;
  bool blink = false;
  Keys keys;
  keys.bind("period", period, &Json::text);
  keys.bind("start_time", start, [](const Json& time) { return parse_instant(time.text()); });
  keys.bind("blink_table", blink, &Json::boolean);
  const Json object = arguments.keywords("period");
  keys.read(object);
  context.has_timer = true;
  context.has_timer_without_start |= !start;
  return context.graph.value().time_table(parse_duration(object.require("period").text()), start,
                                          blink);
}

Table generator(const Json& arguments, SourceContext& context) {
  GeneratorOptions options{.rate = 0};
  Strings columns;
  Keys keys;
  keys.bind("rate", options.rate, [](const Json& rate) { return rate.value().as_double(); });
  keys.bind("columns", columns, &Json::texts);
  keys.bind("poisson", options.poisson, &Json::boolean);
  keys.bind("start_time", options.start_time,
            [](const Json& time) { return parse_instant(time.text()); });
  keys.bind("rows", options.rows, &Json::integer);
  keys.bind("blink", options.blink, &Json::boolean);
  const Json object = arguments.keywords("rate");
  keys.read(object);
  static_cast<void>(object.require("rate"));
  (options.rows ? context.has_finite_input : context.has_timer) = true;
  context.has_timer_without_start |= !options.start_time;
  // The columns are added here, so that the table of times can have a name too.
  const Table times = context.graph.value().generator(options).named(context.name + ".times");
  return columns.empty() ? times : times.update(columns, context.params);
}

Table feedback(const Json& arguments, SourceContext& context) {
  arguments.allow_only({"table", "columns", "blink", "delay", "max_backlog"});
  const Schema fields = schema_named(arguments.require("columns"));
  MirrorOptions options;
  read_mirror_options(arguments, options);
  const Json* blink = arguments.find("blink");
  context.loops.push_back(
      {context.graph.value().feedback(
           fields, blink != nullptr ? blink->boolean() : context.blink_loops.contains(&arguments),
           options),
       &arguments});
  return context.loops.back().feedback.table();
}

} // namespace

Value value_for(Type type, const Json& json) {
  if (json.scalar.type() == Type::String && !type.is_vector()) {
    switch (type.scalar()) {
    case Type::Instant:
      return parse_instant(json.text());
    case Type::Date:
      return parse_date(json.text());
    case Type::TimeOfDay:
      return parse_time_of_day(json.text());
    case Type::Duration:
      return parse_duration(json.text());
    case Type::Char:
      return json.character();
    default:
      break;
    }
  }
  return json.value();
}

void read_mirror_options(const Json& object, MirrorOptions& options) {
  if (const Json* delay = object.find("delay")) {
    options.delay = delay->at("", [&] { return parse_duration(delay->text()); });
  }
  if (const Json* most = object.find("max_backlog")) {
    options.max_backlog = most->integer();
  }
}

std::span<const SourceKind> source_kinds() {
  static constexpr std::array<SourceKind, 8> kinds = {{{"read", false, read},
                                                       {"replay", true, replay},
                                                       {"stream", true, stream},
                                                       {"new_table", false, new_table},
                                                       {"empty_table", false, empty_table},
                                                       {"time_table", true, time_table},
                                                       {"generator", true, generator},
                                                       {"feedback", true, feedback}}};
  return kinds;
}

} // namespace tickgraph
