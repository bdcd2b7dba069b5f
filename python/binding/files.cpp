#include "python/binding/binding.hpp"

#include <tickgraph/connectors.hpp>

namespace tickgraph::python {
namespace {

std::map<std::string, Type> types_of(const Fields& fields) {
  std::map<std::string, Type> types;
  for (const Field& field : schema_of(fields)) {
    types.emplace(field.name, field.type);
  }
  return types;
}

HeldTable read_csv_with(const HeldRuntime& self, const std::string& path, const Fields& types,
                        std::optional<bool> header, std::optional<std::int64_t> skip_rows,
                        std::optional<char> delimiter, const std::string& time_zone,
                        std::optional<bool> day_first, std::optional<char> decimal,
                        std::optional<bool> skip_totals, const std::string& encoding,
                        std::optional<Names> null_values, bool quoting) {
  return read_csv(*self.runtime, path,
                  {delimiter, skip_rows, header, skip_totals, decimal, day_first, time_zone,
                   encoding, std::move(null_values), types_of(types), quoting});
}

HeldTable read_json_lines(const HeldRuntime& self, const std::string& path,
                          std::optional<bool> day_first, const std::string& time_zone,
                          const std::string& encoding, std::optional<Names> null_values,
                          const Fields& types, const Names& columns) {
  return self.runtime->new_table(*open_json_lines(
      path, {day_first, time_zone, encoding, std::move(null_values), types_of(types), columns}));
}

} // namespace

void bind_files(nb::module_& module, nb::class_<HeldRuntime>& runtime) {
  runtime.def("read_csv", read_csv_with, unlocked);
  runtime.def("read_json_lines", read_json_lines, unlocked);
  runtime.def(
      "read_parquet",
      [](const HeldRuntime& self, const std::string& path, const Names& columns) -> HeldTable {
        return read_parquet(*self.runtime, path, {columns});
      },
      unlocked);
  module.def(
      "write_csv",
      [](const Batch& batch, const std::string& path, bool bare_text) {
        write_csv(batch, path, {bare_text});
      },
      unlocked);
  module.def(
      "write_json_lines",
      [](const Batch& batch, const std::string& path) { write_json_lines(batch, path); }, unlocked);
  module.def(
      "write_parquet",
      [](const Batch& batch, const std::string& path) { write_parquet(batch, path); }, unlocked);
}

} // namespace tickgraph::python
