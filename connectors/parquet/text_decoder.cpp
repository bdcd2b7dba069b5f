#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "connectors/parquet/decoders.hpp"
#include "connectors/parquet/levels.hpp"
#include "storage/arrow_reader.hpp"

#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>

namespace tickgraph {
namespace {

/// Notes how each page is encoded: a writer whose dictionary grows large goes on in plain text.
class WatchedPages final : public parquet::PageReader {
public:
  WatchedPages(std::unique_ptr<parquet::PageReader> pages, bool& has_codes)
      : pages_(std::move(pages)), has_codes_(has_codes) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    auto page = pages_->NextPage();
    if (const auto* data = dynamic_cast<const parquet::DataPage*>(page.get())) {
      has_codes_ = data->encoding() == parquet::Encoding::RLE_DICTIONARY ||
                   data->encoding() == parquet::Encoding::PLAIN_DICTIONARY;
    }
    return page;
  }

  void set_max_page_header_size(std::uint32_t size) override {
    pages_->set_max_page_header_size(size);
  }

private:
  std::unique_ptr<parquet::PageReader> pages_;
  bool& has_codes_;
};

class TextDecoder final : public ColumnDecoder {
public:
  TextDecoder(const ColumnChunk& chunk, SharedStrings& strings)
      : type_(chunk.column.type), strings_(strings), file_(chunk.file.open()),
        group_(file_->RowGroup(chunk.group)) {
    const int leaf = chunk.column.leaves[0];
    reader_ = std::static_pointer_cast<parquet::ByteArrayReader>(parquet::ColumnReader::Make(
        &chunk.leaf(),
        std::make_unique<WatchedPages>(group_->GetColumnPageReader(leaf), page_has_codes_)));
  }

  Rows read(std::span<const std::size_t> sizes) override {
    Rows rows;
    plain_ = std::make_shared<Dictionary>();
    const std::size_t first_row = row_;
    for (const std::size_t size : sizes) {
      std::vector<Chunk> parts;
      for (const std::size_t end = row_ + size; row_ < end; row_ += parts.back().size()) {
        parts.push_back(read_alike(end - row_));
      }
      rows.blocks.push_back(Chunk::concat(type_, parts));
    }
    rows.entry_bytes = plain_->bytes() + entry_bytes_ * (row_ - first_row) / group_rows();
    return rows;
  }

private:
  [[nodiscard]] std::size_t group_rows() const {
    return static_cast<std::size_t>(group_->metadata()->num_rows());
  }

  /// Stops where the pages change between codes and plain text.
  Chunk read_alike(std::size_t most_rows) {
    const bool has_codes = reader_->HasNext() && page_has_codes_;
    Chunk codes(Type::Int, most_rows);
    std::size_t row = row_;
    const std::size_t rows = levels_.fill<std::uint32_t>(
        codes, [&] { return !reader_->HasNext() || page_has_codes_ == has_codes; },
        [&](std::int64_t most, std::int16_t* levels, std::uint32_t* cells, std::int64_t* values) {
          const std::int64_t count = has_codes ? read_codes(most, levels, cells, *values)
                                               : read_plain(most, levels, cells, *values, row);
          row += static_cast<std::size_t>(count);
          return count;
        });
    Chunk part(type_, most_rows, *codes.whole_buffer(), 0, {},
               has_codes ? entries_.dictionary() : plain_);
    part.add_nulls_of(codes);
    return part.slice(0, rows);
  }

  std::int64_t read_codes(std::int64_t most_rows, std::int16_t* levels, std::uint32_t* cells,
                          std::int64_t& values) {
    const parquet::ByteArray* entries = nullptr;
    std::int32_t count = 0;
    const std::int64_t rows = reader_->ReadBatchWithDictionary(
        most_rows, levels, nullptr, reinterpret_cast<std::int32_t*>(cells), &values, &entries,
        &count);
    if (!entries_.dictionary()) {
      adopt_dictionary({entries, static_cast<std::size_t>(count)});
    }
    const std::span codes(cells, static_cast<std::size_t>(values));
    const auto known = entries_.cells<std::uint32_t>();
    std::uint32_t strays = 0;
    for (const std::uint32_t code : codes) {
      strays |= code >= static_cast<std::uint32_t>(known.size()) ? 1 : 0;
    }
    if (strays != 0) {
      fail(ErrorKind::BadInput, "a code is not in its dictionary");
    }
    if (is_shared_) {
      std::ranges::transform(codes, cells, [&](std::uint32_t code) { return known[code]; });
    } else {
      std::ranges::transform(codes, cells, [](std::uint32_t code) { return code + 1; });
    }
    return rows;
  }

  /// Entries that repeat join the column's dictionary. Hashing the others would gain nothing.
  void adopt_dictionary(std::span<const parquet::ByteArray> entries) {
    for (const parquet::ByteArray& entry : entries) {
      if (!is_valid(entry)) {
        fail(ErrorKind::BadInput, "in its dictionary, a text is not UTF-8");
      }
      entry_bytes_ += entry.len + sizeof(std::string_view);
    }
    is_shared_ = entries.size() <= std::max(block_rows, group_rows() / 10 * 9);
    if (is_shared_) {
      entries_ = strings_.intern(type_, entries.size(), entry_bytes_,
                                 [&](std::size_t index) { return text_of(entries[index]); });
      return;
    }
    const auto own = std::make_shared<Dictionary>();
    entries_ = Chunk(type_, entries.size(), own);
    std::ranges::transform(
        entries, entries_.mutable_cells<std::uint32_t>().begin(),
        [&](const parquet::ByteArray& entry) { return own->append(text_of(entry)); });
  }

  std::int64_t read_plain(std::int64_t most_rows, std::int16_t* levels, std::uint32_t* cells,
                          std::int64_t& values, std::size_t first_row) {
    texts_.resize(block_rows);
    const std::int64_t rows =
        reader_->ReadBatch(most_rows, levels, nullptr, texts_.data(), &values);
    for (std::size_t row = 0, value = 0; value < static_cast<std::size_t>(values); ++row) {
      if (values == rows || levels[row] == 1) {
        if (!is_valid(texts_[value])) {
          throw BadArrowValue{first_row + row, "the text is not UTF-8"};
        }
        cells[value] = plain_->append(text_of(texts_[value]));
        ++value;
      }
    }
    return rows;
  }

  static std::string_view text_of(const parquet::ByteArray& entry) {
    return {reinterpret_cast<const char*>(entry.ptr), entry.len};
  }

  [[nodiscard]] bool is_valid(const parquet::ByteArray& entry) const {
    return type_ == Type::Bytes || is_utf8(text_of(entry));
  }

  Type type_;
  SharedStrings& strings_;
  bool page_has_codes_ = false;
  std::unique_ptr<parquet::ParquetFileReader> file_;
  std::shared_ptr<parquet::RowGroupReader> group_;
  std::shared_ptr<parquet::ByteArrayReader> reader_;
  std::size_t row_ = 0;

  /// A row for each entry of the dictionary page.
  Chunk entries_;
  std::size_t entry_bytes_ = 0;
  bool is_shared_ = false;
  /// Of the rows in plain pages.
  std::shared_ptr<Dictionary> plain_;

  Levels levels_;
  std::vector<parquet::ByteArray> texts_;
};

} // namespace

std::unique_ptr<ColumnDecoder> open_text_decoder(const ColumnChunk& chunk, SharedStrings& strings) {
  return std::make_unique<TextDecoder>(chunk, strings);
}

} // namespace tickgraph
