#include "given.hpp"

#include <map>

namespace {

std::map<std::string, void (*)()>& examples() {
  static std::map<std::string, void (*)()> by_name;
  return by_name;
}

} // namespace

Given::Given() {
  tg::export_schema(new_orders.schema(), &arrow_schema);
  tg::export_batch(new_orders, &arrow_array);
  const auto counts = std::make_shared<std::map<std::string, std::int64_t>>();
  const auto add = [&](const std::string& name, auto function) {
    runtime.register_function(name, tg::per_value(std::move(function), tg::Purity::Impure));
  };
  add("tally", [counts](const std::string& sym) { return ++(*counts)[sym] > 0; });
  add("isCommon", [counts](const std::string& sym) { return counts->at(sym) > 1; });
  add("next", [counts](const std::string& sym) { return ++(*counts)[sym]; });
}

Given::~Given() {
  arrow_schema.release(&arrow_schema);
  arrow_array.release(&arrow_array);
}

tg::Table Given::ticking(const std::string& file) {
  const tg::Batch rows = tg::read_file(runtime, file).snapshot().batch();
  const tg::InputTable input = graph.input_table(rows.schema());
  input.add(rows);
  graph.flush();
  return input.table();
}

bool add_example(const std::string& name, void (*run)()) {
  return examples().emplace(name, run).second;
}

int main(int count, char** arguments) try {
  examples().at(count == 2 ? arguments[1] : "")();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
