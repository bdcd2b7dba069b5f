#include "base/errors.hpp"
#include "operators/select/projection.hpp"

#include <algorithm>
#include <limits>

namespace tickgraph {
namespace {

using Pairs = std::vector<ColumnPair>;

/// The argument "cols", each of which names a column of the parent, once.
Pairs listed_columns(const Request& request) {
  Pairs pairs;
  for (const std::string& text : request.arguments.texts("cols")) {
    const ColumnPair pair = ColumnPair::parse(text);
    (void)request.parent->schema.index_of(pair.source);
    if (std::ranges::find(pairs, pair.source, &ColumnPair::source) != pairs.end()) {
      fail(ErrorKind::InvalidArgument, "column '{}' is listed twice", pair.source);
    }
    pairs.push_back(pair);
  }
  return pairs;
}

Pairs columns_except(const Request& request, const Pairs& listed) {
  Pairs others;
  for (const Field& field : request.parent->schema) {
    if (std::ranges::find(listed, field.name, &ColumnPair::source) == listed.end()) {
      others.push_back({field.name, field.name});
    }
  }
  return others;
}

OperatorPtr drop_columns(const Request& request) {
  Pairs dropped;
  for (const std::string& name : request.arguments.texts("cols")) {
    (void)request.parent->schema.index_of(name);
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
