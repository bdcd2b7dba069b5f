#include "base/errors.hpp"
#include "operators/window/functions.hpp"
#include "operators/window/pass.hpp"

#include <algorithm>

namespace tickgraph {
namespace window {
namespace {

class UpdateBy final : public Operator {
public:
  explicit UpdateBy(const Request& request) : Operator(request.environment) {
    const std::vector<std::size_t> by =
        request.parent->schema.indexes_of(request.arguments.texts("by"));
    Functions functions = parse_functions(request);
    define_outputs(*request.parent, std::move(functions.list));

    std::vector<std::vector<Output*>> by_window;
    for (Output& output : outputs_) {
      const auto same = std::ranges::find(by_window, output.function().window, [](auto& others) {
        return others[0]->function().window;
      });
      (same != by_window.end() ? *same : by_window.emplace_back()).push_back(&output);
    }
    passes_.reserve(by_window.size());
    for (std::vector<Output*>& outputs : by_window) {
      passes_.push_back(std::make_unique<Pass>(request.parent, by, functions.time,
                                               std::move(outputs), executor()));
    }
  }

private:
  void define_outputs(const TableData& parent, std::vector<Function> functions) {
    TableData table = parent;
    std::vector<Field> fields(parent.schema.begin(), parent.schema.end());
    bool revises = parent.growth == Growth::AddOnly;
    outputs_.reserve(functions.size());
    for (Function& function : functions) {
      const Field& result = function.result;
      check_column_name(result.name);
      const auto place = static_cast<std::size_t>(
          std::ranges::find(fields, result.name, &Field::name) - fields.begin());
      if (std::ranges::find(places_, place) != places_.end()) {
        fail(ErrorKind::InvalidArgument,
             "two results are named '{0}'; give one another name, as in \"Other = {0}\"",
             result.name);
      }
      fields.resize(std::max(fields.size(), place + 1));
      table.columns.resize(fields.size());
      fields[place] = result;
      auto column = add_column(result.type, parent.has_dense_keys);
      table.columns[place] = column;
      places_.push_back(place);
      revises = revises || (parent.growth == Growth::AppendOnly && function.window.looks_ahead());
      outputs_.emplace_back(std::move(function), std::move(column));
    }
    table.schema = std::move(fields);
    table.growth = revises ? Growth::Any : parent.growth;
    parent_columns_ = parent.schema.size();
    define(std::move(table));
  }

  Delta step(const Step& step) override {
    const Delta& in = *step.parents[0];
    const Pass::Writing writing{move_stored(in),
                                step.is_first_load ? Cells::Unused : Cells::MaybeUsed};
    executor().run_if(in.added.size() >= parallel_rows / 4, passes_.size(),
                      [&](std::size_t pass) { passes_[pass]->step(in, writing); });

    Delta out{.modified = in.modified};
    for (std::size_t column = 0; !in.modified.empty() && column < parent_columns_; ++column) {
      if (in.modified_columns.has(column) && std::ranges::find(places_, column) == places_.end()) {
        out.modified_columns.add(column);
      }
    }
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      const RowSet changed = outputs_[index].finish().minus(in.added);
      if (!changed.empty()) {
        out.modified.insert(changed);
        out.modified_columns.add(places_[index]);
      }
    }
    if (out.modified.empty()) {
      return same_as_parent();
    }
    out.removed = in.removed;
    out.shifts = in.shifts;
    out.added = in.added;
    return out;
  }

  std::vector<Output> outputs_;
  /// Each output's index among the columns.
  std::vector<std::size_t> places_;
  std::size_t parent_columns_ = 0;
  std::vector<std::unique_ptr<Pass>> passes_;
};

} // namespace
} // namespace window

void declare_windows(OperationKinds& kinds) {
  kinds.push_back(
      {"update_by",
       {{"ops", Parameter::Kind::Calls}, {"by", Parameter::Kind::Texts, true}},
       [](const Request& request) { return std::make_unique<window::UpdateBy>(request); }});
}

} // namespace tickgraph
