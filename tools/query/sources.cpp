#include "tools/query/sources.hpp"

#include "tools/query/file_sources.hpp"
#include "tools/query/key_bindings.hpp"
#include "tools/query/params.hpp"

#include <array>

namespace tickgraph {
namespace {

Instant instant_of(const Json& time) { return parse_instant(time.text()); }

Column column_of(const Json& column) {
  const Json object = column.keywords("values");
  object.allow_only({"type", "values"});
  const std::vector<Json>& items = object.require("values").items();
  const Json* stated = object.find("type");
  const Type type =
      stated != nullptr ? stated->named_type() : object.require("values").value().type().element();
  if (type.scalar() == Type::Null) {
    column.refuse(R"(no value shows its type; write it like {{"type": "long", "values": []}})");
  }
  std::vector<Value> values;
  values.reserve(items.size());
  for (const Json& item : items) {
    values.push_back(item.at("", [&] { return item.value_for(type).to(type); }));
  }
  return Column::of(column.key, type, values);
}

Table new_table_source(const Json& arguments, SourceContext& context) {
  std::vector<Column> columns;
  for (const Json& column : arguments.members()) {
    columns.push_back(
        column.at(fmt::format("column '{}'", column.key), [&] { return column_of(column); }));
  }
  return context.runtime.new_table(Batch(std::move(columns)));
}

Table empty_table_source(const Json& arguments, SourceContext& context) {
  const Json object = arguments.keywords("size");
  object.allow_only({"size"});
  return context.runtime.empty_table(object.require("size").integer());
}

Table time_table_source(const Json& arguments, SourceContext& context) {
  std::string period;
  std::optional<Instant> start;
  bool blink = false;
  KeyBindings keys;
  keys.bind("period", period, &Json::text);
  keys.bind("start_time", start, instant_of);
  keys.bind("blink_table", blink, &Json::boolean);
  const Json object = arguments.keywords("period");
  keys.read(object);
  context.has_timer = true;
  context.has_timer_without_start |= !start;
  return context.graph.value().time_table(parse_duration(object.require("period").text()), start,
                                          blink);
}

Table generator_source(const Json& arguments, SourceContext& context) {
  GeneratorOptions options{.rate = 0};
  Strings columns;
  KeyBindings keys;
  keys.bind("rate", options.rate, [](const Json& rate) { return rate.value().as_double(); });
  keys.bind("columns", columns, &Json::texts);
  keys.bind("poisson", options.poisson, &Json::boolean);
  keys.bind("start_time", options.start_time, instant_of);
  keys.bind("rows", options.rows, &Json::integer);
  keys.bind("blink", options.blink, &Json::boolean);
  const Json object = arguments.keywords("rate");
  keys.read(object);
  static_cast<void>(object.require("rate"));
  (options.rows ? context.has_finite_input : context.has_timer) = true;
  context.has_timer_without_start |= !options.start_time;
  // The columns are added here, so that the table of times can have a name too.
  const Table times = context.graph.value().generator(options).named(context.name + ".times");
  return with_params_for(object, context.params, [&](const Params& named) {
    return columns.empty() ? times : times.update(columns, named);
  });
}

Table feedback_source(const Json& arguments, SourceContext& context) {
  arguments.allow_only({"table", "columns", "blink", "delay", "max_backlog"});
  const Schema fields = arguments.require("columns").schema();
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

void read_mirror_options(const Json& object, MirrorOptions& options) {
  if (const Json* delay = object.find("delay")) {
    options.delay = delay->at("", [&] { return parse_duration(delay->text()); });
  }
  if (const Json* most = object.find("max_backlog")) {
    options.max_backlog = most->integer();
  }
}

std::span<const SourceKind> source_kinds() {
  static constexpr std::array<SourceKind, 8> kinds = {{{"read", false, read_source},
                                                       {"replay", true, replay_source},
                                                       {"stream", true, stream_source},
                                                       {"new_table", false, new_table_source},
                                                       {"empty_table", false, empty_table_source},
                                                       {"time_table", true, time_table_source},
                                                       {"generator", true, generator_source},
                                                       {"feedback", true, feedback_source}}};
  return kinds;
}

} // namespace tickgraph
