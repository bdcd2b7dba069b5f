#include "connectors/arrow_bridge.hpp"
#include "connectors/csv/spellings.hpp"
#include "connectors/formats.hpp"
#include "storage/cells.hpp"

#include <arrow/io/interfaces.h>
#include <fmt/format.h>

// Arrow's writer quotes all text, so that a reader could not tell the text 12 from the number.

namespace tickgraph {
namespace {

/// Some cells of one column, as they are written.
struct Cells {
  [[nodiscard]] std::string_view operator[](std::size_t row) const {
    return {text.data() + starts[row], starts[row + 1] - starts[row]};
  }

  fmt::memory_buffer text;
  std::vector<std::size_t> starts;
};

class CsvSink final : public BatchSink {
public:
  CsvSink(const std::filesystem::path& file, const std::filesystem::path& name,
          const Schema& schema, const WriteOptions& options)
      : stream_(open_output(file, name)), delimiter_(FileName(name).says_tabs() ? '\t' : ','),
        options_(options), columns_(schema.size()) {
    std::vector<Column> header;
    for (const Field& field : schema) {
      header.emplace_back(field.name, std::span(&field.name, 1));
    }
    write_rows(Batch(std::move(header)));
  }

  void write(const Batch& batch) override {
    const std::size_t rows = rows_to_spell_at_once(columns_.size());
    for (std::size_t first = 0; first < batch.size(); first += rows) {
      write_rows(batch.slice(first, rows));
    }
  }

  void close() override { check(stream_->Close(), ErrorKind::Output); }

private:
  void write_rows(const Batch& batch) {
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      Cells& cells = columns_[index];
      cells.text.clear();
      cells.starts.assign(1, 0);
      for (const Chunk& chunk : batch.columns()[index].chunks()) {
        spell(chunk, cells);
      }
    }
    lines_.clear();
    for (std::size_t row = 0; row < batch.size(); ++row) {
      const std::size_t start = lines_.size();
      for (const Cells& cells : columns_) {
        lines_ += cells[row];
        lines_ += delimiter_;
      }
      lines_.back() = '\n';
      if (lines_.size() - start == columns_.size()) {
        lines_.insert(start, "NULL"); // Readers skip a blank row.
      }
    }
    write_lines(*stream_, lines_);
  }

  void spell(const Chunk& chunk, Cells& cells) const {
    const auto for_each_value = [&](const auto& append) {
      for (std::size_t row = 0; row < chunk.size(); ++row) {
        if (!chunk.is_null(row)) {
          append(row);
        }
        cells.starts.push_back(cells.text.size());
      }
    };
    const Type type = chunk.type();
    if (type == Type::String) {
      for_each_value([&](std::size_t row) { append_text(chunk.text(row), cells.text); });
    } else if (type == Type::Char) {
      for_each_value(
          [&](std::size_t row) { append_text(chunk.value(row).to_string(), cells.text); });
    } else if (type.is_number() && !type.is_floating()) {
      visit_width(type, [&]<class T>(T) {
        for_each_value([&](std::size_t row) {
          const fmt::format_int digits(std::int64_t{chunk.cells<std::make_signed_t<T>>()[row]});
          cells.text.append(digits.data(), digits.data() + digits.size());
        });
      });
    } else {
      for_each_value([&](std::size_t row) { cells.text.append(chunk.value(row).to_string()); });
    }
  }

  void append_text(std::string_view text, fmt::memory_buffer& out) const {
    std::string guarded;
    if (!options_.bare_text && csv::needs_apostrophe(text)) {
      text = guarded.append("'").append(text);
    }
    if (!csv::needs_quotes(text)) {
      out.append(text);
      return;
    }
    out.push_back('"');
    for (const char letter : text) {
      if (letter == '"') {
        out.push_back('"');
      }
      out.push_back(letter);
    }
    out.push_back('"');
  }

  std::shared_ptr<arrow::io::OutputStream> stream_;
  char delimiter_;
  WriteOptions options_;
  std::vector<Cells> columns_;
  std::string lines_;
};

} // namespace

std::unique_ptr<BatchSink> csv_sink(const std::filesystem::path& file,
                                    const std::filesystem::path& name, const Schema& schema,
                                    const WriteOptions& options) {
  return std::make_unique<CsvSink>(file, name, schema, options);
}

} // namespace tickgraph
