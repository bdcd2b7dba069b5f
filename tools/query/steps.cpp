#include "tools/query/steps.hpp"

#include "operators/operations.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

bool makes_hierarchy(const Json& call) { return call.key == "tree" || call.key == "rollup"; }

/// Unlike the merge of several tables, it has no arguments.
bool merges_constituents(const Json& call) {
  return call.key == "merge" && call.kind != Json::Kind::Scalar && call.children.empty();
}

/// Calls `visit` for each step of a transform, and places its errors.
void for_each_inner_step(const Json& transform, const std::function<void(const Json&)>& visit) {
  std::size_t number = 0;
  for (const Json* call : transform.at("transform", [&] { return calls_of(transform); })) {
    call->at(fmt::format("transform, step {}", ++number), [&] { visit(*call); });
  }
}

/// All but "expand", which is no argument of the operation.
Arguments arguments_of(Json call) {
  if (makes_hierarchy(call) && call.kind == Json::Kind::Object) {
    std::erase_if(call.children, [](const Json& member) { return member.key == "expand"; });
  }
  return call.at(call.key,
                 [&] { return Arguments(find_operation(call.key).parameters, call.argument()); });
}

/// A bare value stands for a node with one key.
Row node_to_expand(const Json& node, const std::vector<Field>& keys) {
  Row key;
  for (const Json& item :
       node.kind == Json::Kind::Array ? std::span(node.children) : std::span(&node, 1)) {
    key.push_back(key.size() < keys.size() ? item.value_for(keys[key.size()].type) : item.value());
  }
  return key;
}

Expansion expansion_of(const Json* expand, const std::vector<Field>& keys) {
  if (expand == nullptr || expand->scalar == Value("all")) {
    return Expansion::all();
  }
  if (expand->scalar.type() == Type::String) {
    expand->refuse(R"('expand' takes "all", a depth, an array of nodes, or "depth" and "nodes")");
  }
  const Json both = expand->keywords(expand->kind == Json::Kind::Array ? "nodes" : "depth");
  both.allow_only({"depth", "nodes"});
  Expansion expansion;
  if (const Json* depth = both.find("depth")) {
    if (depth->integer() < 0) {
      depth->refuse("the depth to expand to is {}, but cannot be negative", depth->integer());
    }
    expansion.depth = static_cast<std::size_t>(depth->integer());
  }
  if (const Json* nodes = both.find("nodes")) {
    expansion.nodes.resize(nodes->items().size());
    std::ranges::transform(nodes->items(), expansion.nodes.begin(),
                           [&](const Json& node) { return node_to_expand(node, keys); });
  }
  return expansion;
}

ExpandedTable hierarchy_of(const Table& input, const Json& call, const Params& params) {
  const Arguments given = arguments_of(call);
  const bool is_tree = call.key == "tree";
  const HierarchicalTable table = is_tree
                                      ? input.tree(given.text("id_col"), given.text("parent_col"),
                                                   given.flag("promote_orphans"))
                                      : rollup(input, given.calls("aggs"), given.texts("by"),
                                               given.flag("include_constituents"), params);
  const Schema& schema = table.schema();
  const std::vector<Field> keys = schema.fields_at(
      schema.indexes_of(is_tree ? std::vector{given.text("id_col")} : given.texts("by")));
  return call.at("expand", [&] {
    const Json* expand = call.kind == Json::Kind::Object ? call.find("expand") : nullptr;
    const Expansion expansion = expansion_of(expand, keys);
    // A node that cannot exist is refused now, and not after the run.
    static_cast<void>(table.snapshot({.nodes = expansion.nodes}));
    return ExpandedTable{table, expansion};
  });
}

Table apply_plain_step(const Table& input, const Json& call, const Params& params,
                       const TableByName& table) {
  if (call.key == "transform" || merges_constituents(call)) {
    call.refuse("{} takes a partitioned table, so partition_by must come before it", call.key);
  }
  Operation operation = operation_of(call, table);
  operation.params = params;
  return input.apply(operation);
}

StepResult apply_to_partitioned(const PartitionedTable& input, const Json& call,
                                const Params& params, const TableByName& table) {
  if (merges_constituents(call)) {
    return input.merge();
  }
  if (call.key == "merge") {
    call.refuse(R"(the merge of a partitioned table takes no arguments; write {{"merge": {{}}}})");
  }
  if (call.key != "transform") {
    call.refuse(R"({} cannot follow a partitioned table; put it inside {{"transform": [...]}}, )"
                R"(or after {{"merge": {{}}}})",
                call.key);
  }
  return input.transform([&](Table constituent) {
    for_each_inner_step(call, [&](const Json& inner) {
      constituent = apply_plain_step(constituent, inner, params, table);
    });
    return constituent;
  });
}

} // namespace

std::vector<const Json*> calls_of(const Json& steps) {
  std::vector<const Json*> calls;
  calls.reserve(steps.items().size());
  for (const Json& step : steps.items()) {
    if (step.kind != Json::Kind::Object || step.children.size() != 1) {
      step.refuse(R"(step {} must be an object with one key, like {{"where": "X > 0"}})",
                  calls.size() + 1);
    }
    calls.push_back(step.children.data());
  }
  return calls;
}

Operation operation_of(const Json& call, const TableByName& table) {
  const OperationKind& kind = find_operation(call.key);
  const Argument given = call.argument();
  try {
    return {call.key, replace_table_names(kind.parameters, given, table)};
  } catch (const Error& error) {
    throw with_context(call.key, error);
  }
}

void for_each_table_in(const Json& call,
                       const std::function<void(const std::string&, const Json&)>& visit) {
  if (call.key == "transform") {
    for_each_inner_step(call, [&](const Json& inner) { for_each_table_in(inner, visit); });
  } else if (!makes_hierarchy(call) && !merges_constituents(call)) {
    operation_of(call, [&](const std::string& name) {
      visit(name, call);
      return Argument();
    });
  }
}

StepResult apply_step(const StepResult& input, const Json& call, const Params& params,
                      const TableByName& table) {
  if (const auto* partitioned = std::get_if<PartitionedTable>(&input)) {
    return apply_to_partitioned(*partitioned, call, params, table);
  }
  const Table* plain = std::get_if<Table>(&input);
  if (plain == nullptr) {
    call.refuse("{} cannot follow a tree or a rollup, which can only be printed or written",
                call.key);
  }
  if (call.key == "partition_by") {
    const Arguments given = arguments_of(call);
    return plain->partition_by(given.texts("by"), given.flag("drop_keys"));
  }
  if (makes_hierarchy(call)) {
    return hierarchy_of(*plain, call, params);
  }
  return apply_plain_step(*plain, call, params, table);
}

} // namespace tickgraph
