#include "tests/harness/merge_steps.hpp"

namespace tickgraph::harness {
namespace {

Frame stacked(const std::vector<const Frame*>& inputs) {
  Frame result{.schema = inputs[0]->schema, .traits = {.blink = true}};
  for (const Frame* frame : inputs) {
    const std::vector<std::size_t> columns = indexes_of(frame->schema, result.schema.names());
    for (const Row& row : frame->rows) {
      result.rows.push_back(pick(row, columns));
    }
    result.traits.blink = result.traits.blink && frame->traits.blink;
  }
  return result;
}

} // namespace

Step merge_with(std::vector<Query> others) {
  return {"merge", [](const std::vector<Table>& tables) { return merge(tables); }, stacked,
          std::move(others)};
}

Step merge_sorted_with(std::vector<Query> others, const Strings& order_by,
                       const std::vector<SortDirection>& order) {
  return {call("merge_sorted", order_by),
          [=](const std::vector<Table>& tables) { return merge_sorted(tables, order_by, order); },
          [=](const std::vector<const Frame*>& inputs) {
            const Frame all = stacked(inputs);
            return sort(order_by, order).recompute({&all});
          },
          std::move(others)};
}

} // namespace tickgraph::harness
