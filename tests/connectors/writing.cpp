#include "tests/connectors/writing.hpp"

#include "connectors/arrow_bridge.hpp"

#include <arrow/array/array_nested.h>
#include <arrow/array/util.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <parquet/arrow/writer.h>

#include <cstring>
#include <fstream>

namespace tickgraph::testing {
namespace {

/// Arrow's writer drops long statistics where others shorten them, so this edits the footer: there
/// a greatest and a least value follow each other, each after a field's mark and its length.
void truncate_statistics(std::string& file) {
  std::uint32_t footer = 0;
  std::memcpy(&footer, file.data() + file.size() - 8, 4);
  const std::size_t start = file.size() - 8 - footer;
  const std::string greatest_mark = {'\x28', long_text};
  const std::string least_mark = {'\x18', long_text};
  for (std::size_t at = file.find(greatest_mark, start); at != std::string::npos;
       at = file.find(greatest_mark, at + 1)) {
    if (file.compare(at + 2 + long_text, 2, least_mark) == 0) {
      std::string greatest = file.substr(at + 2, 3);
      ++greatest.back();
      const std::string least = file.substr(at + 4 + long_text, 3);
      file.replace(at, 4 + 2 * long_text, "\x28\x03" + greatest + "\x18\x03" + least);
    }
  }
  footer = static_cast<std::uint32_t>(file.size() - 8 - start);
  std::memcpy(file.data() + file.size() - 8, &footer, 4);
}

} // namespace

std::filesystem::path write_as(const std::filesystem::path& path, const Batch& batch,
                               const Layout& layout) {
  auto rows = to_arrow(batch);
  for (const std::string& name : layout.unsigned_columns) {
    const int index = rows->schema()->GetFieldIndex(name);
    const auto type = batch.column(name).type() == Type::Int ? arrow::uint32() : arrow::uint64();
    rows = checked(
        rows->SetColumn(index, arrow::field(name, type), checked(rows->column(index)->View(type))));
  }
  if (layout.has_struct) {
    const auto nested = checked(arrow::StructArray::Make({rows->column(0), rows->column(0)},
                                                         std::vector<std::string>{"a", "b"}));
    rows = checked(rows->AddColumn(0, "Nested", nested));
  }
  if (layout.has_null_lists) {
    const arrow::ListScalar one_null(std::make_shared<arrow::NullArray>(1));
    rows = checked(
        rows->AddColumn(0, "V", checked(arrow::MakeArrayFromScalar(one_null, rows->num_rows()))));
  }

  parquet::WriterProperties::Builder properties;
  properties.write_batch_size(layout.dictionary_bytes < 1000 ? 2 : 1000);
  properties.dictionary_pagesize_limit(layout.dictionary_bytes);
  layout.statistics ? properties.enable_statistics() : properties.disable_statistics();
  layout.dictionaries ? properties.enable_dictionary() : properties.disable_dictionary();
  if (!layout.sorted_by.empty()) {
    properties.set_sorting_columns(
        {{rows->schema()->GetFieldIndex(layout.sorted_by), layout.descending, !layout.descending}});
  }
  const auto stream = checked(arrow::io::BufferOutputStream::Create());
  check(parquet::arrow::WriteTable(
      *checked(arrow::Table::FromRecordBatches({rows})), arrow::default_memory_pool(), stream,
      static_cast<std::int64_t>(layout.group_rows), properties.build()));
  std::string file = checked(stream->Finish())->ToString();
  if (layout.truncates) {
    truncate_statistics(file);
  }
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << file;
  return path;
}

std::size_t bytes_read() {
  std::string name;
  std::size_t bytes = 0;
  std::ifstream("/proc/self/io") >> name >> bytes;
  return bytes;
}

} // namespace tickgraph::testing
