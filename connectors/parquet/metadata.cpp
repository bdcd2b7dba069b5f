#include "connectors/parquet/metadata.hpp"
#include "base/utf8.hpp"
#include "connectors/arrow_bridge.hpp"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/scalar.h>
#include <parquet/arrow/reader.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <cstring>

namespace tickgraph {
namespace {

using parquet::Encoding;

std::unique_ptr<parquet::ColumnChunkMetaData> metadata_of(const ColumnChunk& chunk) {
  return chunk.file.metadata().RowGroup(chunk.group)->ColumnChunk(chunk.column.leaves[0]);
}

std::shared_ptr<parquet::Statistics> statistics_of(const ColumnChunk& chunk) {
  return chunk.column.is_flat ? metadata_of(chunk)->statistics() : nullptr;
}

bool may_have_null(const ColumnChunk& chunk, const parquet::Statistics* statistics) {
  return chunk.leaf().max_definition_level() > 0 &&
         (statistics == nullptr || !statistics->HasNullCount() || statistics->null_count() != 0);
}

Chunk convert(const arrow::Array& array) {
  const OpenArray open(array, reader_for(arrow::Field("", array.type())));
  return open.read(0, open.size());
}

/// Values of a fixed width in the plain encoding, which statistics and dictionary pages have.
std::optional<std::vector<Value>> plain_values(const ColumnChunk& chunk, std::string_view bytes,
                                               std::size_t count) {
  const auto type = stored_type(chunk);
  if (!type || count * static_cast<std::size_t>(type->bit_width()) > 8 * bytes.size()) {
    return std::nullopt;
  }
  const Chunk cells = convert(*arrow::MakeArray(
      arrow::ArrayData::Make(type, static_cast<std::int64_t>(count),
                             {nullptr, arrow::Buffer::FromString(std::string(bytes))}, 0)));
  std::vector<Value> values(count);
  for (std::size_t row = 0; row < count; ++row) {
    values[row] = cells.value(row).to(chunk.column.type);
  }
  return values;
}

Value text_value(Type type, std::string text) {
  return type == Type::String ? Value(std::move(text)) : Value::bytes(std::move(text));
}

/// Each has its length before it.
std::optional<std::vector<Value>> plain_texts(Type type, std::string_view bytes,
                                              std::size_t count) {
  std::vector<Value> values;
  for (std::uint32_t length = 0; values.size() < count; bytes.remove_prefix(4 + length)) {
    if (bytes.size() < 4) {
      return std::nullopt;
    }
    std::memcpy(&length, bytes.data(), 4);
    if (length > bytes.size() - 4 || (type == Type::String && !is_utf8(bytes.substr(4, length)))) {
      return std::nullopt;
    }
    values.push_back(text_value(type, std::string(bytes.substr(4, length))));
  }
  return values;
}

/// Early writers compared everything as signed, bytes too.
bool has_trusted_order(const parquet::ColumnDescriptor& leaf) {
  return leaf.column_order().get_order() == parquet::ColumnOrder::TYPE_DEFINED_ORDER ||
         (leaf.sort_order() == parquet::SortOrder::SIGNED &&
          leaf.physical_type() != parquet::Type::BYTE_ARRAY &&
          leaf.physical_type() != parquet::Type::FIXED_LEN_BYTE_ARRAY);
}

/// Null for one that the column's type does not hold. Text may be cut short, even inside a
/// character, and is then still a bound.
std::pair<Value, Value> extremes(const ColumnChunk& chunk,
                                 const parquet::Statistics& statistics) try {
  const Type type = chunk.column.type;
  if (type.is_coded()) {
    return {text_value(type, statistics.EncodeMin()), text_value(type, statistics.EncodeMax())};
  }
  if (arrow::is_decimal(chunk.column.field->type()->id())) {
    std::shared_ptr<arrow::Scalar> least;
    std::shared_ptr<arrow::Scalar> greatest;
    check(parquet::arrow::StatisticsAsScalars(statistics, &least, &greatest));
    const auto value_of = [&](const arrow::Scalar& scalar) {
      return convert(*checked(arrow::MakeArrayFromScalar(scalar, 1))).value(0).to(type);
    };
    return {value_of(*least), value_of(*greatest)};
  }
  if (type == Type::Bool) {
    return {(statistics.EncodeMin().at(0) & 1) != 0, (statistics.EncodeMax().at(0) & 1) != 0};
  }
  const auto both = plain_values(chunk, statistics.EncodeMin() + statistics.EncodeMax(), 2);
  return both ? std::pair(both->at(0), both->at(1)) : std::pair<Value, Value>();
} catch (const std::runtime_error&) {
  return {};
}

/// False if either is NaN.
bool are_in_order(const Value& least, const Value& greatest) {
  return least.type().is_coded()      ? least.as_string() <= greatest.as_string()
         : least.type().is_floating() ? least.as_double() <= greatest.as_double()
                                      : least.as_long() <= greatest.as_long();
}

bool has_codes(Encoding::type encoding) {
  return encoding == Encoding::RLE_DICTIONARY || encoding == Encoding::PLAIN_DICTIONARY;
}

} // namespace

std::shared_ptr<arrow::DataType> stored_type(const ColumnChunk& chunk) {
  const std::shared_ptr<arrow::DataType>& type = chunk.column.field->type();
  const parquet::Type::type stored = chunk.leaf().physical_type();
  if (!arrow::is_primitive(type->id()) || stored == parquet::Type::INT96 ||
      stored == parquet::Type::FIXED_LEN_BYTE_ARRAY) {
    return nullptr;
  }
  if (arrow::is_integer(type->id()) && type->bit_width() < 32) {
    return arrow::int32();
  }
  return type->byte_width() == parquet::GetTypeByteSize(stored) ? type : nullptr;
}

std::size_t decoded_bytes_of(const ColumnChunk& chunk) {
  const auto rows = chunk.file.metadata().RowGroup(chunk.group)->num_rows();
  const Type type = chunk.column.type;
  return static_cast<std::size_t>(rows) * type.width() +
         (type.is_coded()
              ? 2 * static_cast<std::size_t>(metadata_of(chunk)->total_uncompressed_size())
              : 0);
}

bool is_summarized(const ColumnChunk& chunk) try {
  return chunk.column.is_flat && metadata_of(chunk)->is_stats_set();
} catch (const parquet::ParquetException&) {
  return false; // Damaged statistics must not keep the values from being read.
}

std::optional<ValueBounds> bounds_of(const ColumnChunk& chunk) try {
  const auto statistics = statistics_of(chunk);
  if (!statistics) {
    return std::nullopt;
  }
  if (!statistics->HasMinMax()) {
    const bool has_only_nulls =
        statistics->HasNullCount() && statistics->null_count() == metadata_of(chunk)->num_values();
    return has_only_nulls ? std::optional(ValueBounds{{}, {}, true}) : std::nullopt;
  }
  auto [least, greatest] = extremes(chunk, *statistics);
  if (!has_trusted_order(chunk.leaf()) || least.is_null() || greatest.is_null() ||
      !are_in_order(least, greatest)) {
    return std::nullopt;
  }
  // Statistics leave out NaN.
  return ValueBounds{std::move(least), std::move(greatest), may_have_null(chunk, statistics.get()),
                     chunk.column.type.is_floating()};
} catch (const parquet::ParquetException&) {
  return std::nullopt;
}

bool is_declared_sorted(const ColumnChunk& chunk) {
  const auto order = chunk.file.metadata().RowGroup(chunk.group)->sorting_columns();
  // Writers do not agree on where NaN goes, nor on whether a category sorts by its text.
  return chunk.column.is_flat && !order.empty() && order[0].column_idx == chunk.column.leaves[0] &&
         !chunk.column.type.is_floating() &&
         chunk.column.field->type()->id() != arrow::Type::DICTIONARY;
}

bool is_dictionary_coded(const ColumnChunk& chunk) {
  const bool is_text =
      chunk.column.type.is_coded() && chunk.leaf().physical_type() == parquet::Type::BYTE_ARRAY;
  if (!chunk.column.is_flat || !(is_text || stored_type(chunk))) {
    return false;
  }
  const auto metadata = metadata_of(chunk);
  if (const auto& pages = metadata->encoding_stats(); !pages.empty()) {
    return std::ranges::all_of(pages, [](const parquet::PageEncodingStats& page) {
      return page.page_type == parquet::PageType::DICTIONARY_PAGE || has_codes(page.encoding);
    });
  }
  // Here the dictionary page's encoding cannot be told from a data page's. The last two are those
  // of the levels.
  const auto& encodings = metadata->encodings();
  return std::ranges::any_of(encodings, has_codes) &&
         std::ranges::all_of(encodings, [](Encoding::type encoding) {
           return has_codes(encoding) || encoding == Encoding::RLE ||
                  encoding == Encoding::BIT_PACKED;
         });
}

std::optional<Chunk> dictionary_of(const ColumnChunk& chunk, std::size_t most_entries) {
  const auto file = chunk.file.open();
  const auto pages = file->RowGroup(chunk.group)->GetColumnPageReader(chunk.column.leaves[0]);
  const auto page = std::dynamic_pointer_cast<parquet::DictionaryPage>(pages->NextPage());
  if (!page || static_cast<std::size_t>(page->num_values()) > most_entries) {
    return std::nullopt;
  }
  const Type type = chunk.column.type;
  const auto count = static_cast<std::size_t>(page->num_values());
  const std::string_view bytes(*page->buffer());
  auto values =
      type.is_coded() ? plain_texts(type, bytes, count) : plain_values(chunk, bytes, count);
  if (!values) {
    return std::nullopt;
  }
  if (may_have_null(chunk, statistics_of(chunk).get())) {
    values->push_back(Value::null(type));
  }
  return Chunk::of(type, *values);
}

} // namespace tickgraph
