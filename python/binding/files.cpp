// Reading and writing CSV and Parquet.

#include "python/binding/binding.hpp"

#include <tickgraph/connectors.hpp>

namespace tickgraph::python {
namespace {

HeldTable read_csv_with(const HeldRuntime& self, const std::string& path, const Fields& types,
                        std::optional<bool> header, std::optional<std::int64_t> skip_rows,
                        std::optional<char> delimiter, const std::string& time_zone,
                        std::optional<bool> day_first, std::optional<char> decimal,
                        std::optional<bool> skip_totals, const std::string& encoding,
                        std::optional<Names> null_values) {
  CsvOptions options{delimiter, skip_rows, header,   skip_totals,           decimal,
                     day_first, time_zone, encoding, std::move(null_values)};
  for (const Field& field : schema_of(types)) {
    options.types.emplace(field.name, field.type);
  }
  return read_csv(*self.runtime, path, options);
}

} // namespace

void bind_files(nb::module_& module, nb::class_<HeldRuntime>& runtime) {
  runtime.def("read_csv", read_csv_with, unlocked);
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
      "write_parquet",
      [](const Batch& batch, const std::string& path) { write_parquet(batch, path); }, unlocked);
}

} // namespace tickgraph::python
