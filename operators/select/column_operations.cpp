#include "base/errors.hpp"
#include "operators/select/projection.hpp"

#include <algorithm>
#include <limits>

namespace tickgraph {
namespace {

using Pairs = std::vector<ColumnPair>;

/// The argument "cols", each of which names a column of the parent, once.
Pairs listed_columns(const Request& request) {
  const Schema& schema = request.parent->schema;
  std::vector<bool> is_listed(schema.size());
  Pairs pairs;
  for (const std::string& text : request.arguments.texts("cols")) {
    const ColumnPair& pair = pairs.emplace_back(ColumnPair::parse(text));
    const std::size_t column = schema.index_of(pair.source);
    if (is_listed[column]) {
      fail(ErrorKind::InvalidArgument, "column '{}' is listed twice", pair.source);
    }
    is_listed[column] = true;
  }
  return pairs;
}

/// Throws if one of `listed` is no column of the parent.
Pairs columns_except(const Request& request, const Pairs& listed) {
  const Schema& schema = request.parent->schema;
  std::vector<bool> is_listed(schema.size());
  for (const ColumnPair& pair : listed) {
    is_listed[schema.index_of(pair.source)] = true;
  }
  Pairs others;
  for (std::size_t column = 0; column < schema.size(); ++column) {
    if (!is_listed[column]) {
      others.push_back({schema[column].name, schema[column].name});
    }
  }
  return others;
}

OperatorPtr drop_columns(const Request& request) {
  Pairs dropped;
  for (const std::string& name : request.arguments.texts("cols")) {
    dropped.push_back({name, name});
  }
  return std::make_unique<Projection>(request, columns_except(request, dropped));
}

OperatorPtr rename_columns(const Request& request) {
  Pairs columns = columns_except(request, {});
  for (const ColumnPair& pair : listed_columns(request)) {
    columns[request.parent->schema.index_of(pair.source)] = pair;
  }
  return std::make_unique<Projection>(request, columns);
}

OperatorPtr move_columns(const Request& request, std::int64_t position) {
  const Pairs moved = listed_columns(request);
  Pairs columns = columns_except(request, moved);
  columns.insert(columns.begin() + std::clamp<std::int64_t>(position, 0, std::ssize(columns)),
                 moved.begin(), moved.end());
  return std::make_unique<Projection>(request, columns);
}

} // namespace

void declare_column_operations(OperationKinds& kinds) {
  const Parameter cols{"cols", Parameter::Kind::Texts};
  kinds.push_back({"drop_columns", {cols}, drop_columns});
  kinds.push_back({"rename_columns", {cols}, rename_columns});
  kinds.push_back(
      {"move_columns", {{"idx", Parameter::Kind::Integer}, cols}, [](const Request& request) {
         return move_columns(request, request.arguments.integer("idx"));
       }});
  kinds.push_back(
      {"move_columns_up", {cols}, [](const Request& request) { return move_columns(request, 0); }});
  kinds.push_back({"move_columns_down", {cols}, [](const Request& request) {
                     return move_columns(request, std::numeric_limits<std::int64_t>::max());
                   }});
}

} // namespace tickgraph
