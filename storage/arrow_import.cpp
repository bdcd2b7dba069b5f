#include "base/errors.hpp"
#include "storage/arrow_reader.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// The rows of one column that have not been taken.
struct Waiting {
  std::vector<Chunk> blocks;
  /// The beginning of the next block.
  std::vector<Chunk> parts;
  std::size_t rows_in_parts = 0;

  void add(Chunk part) {
    rows_in_parts += part.size();
    parts.push_back(std::move(part));
    if (rows_in_parts == block_rows) {
      close_block();
    }
  }

  void close_block() {
    if (!parts.empty()) {
      blocks.push_back(Chunk::concat(parts[0].type(), parts));
      parts.clear();
      rows_in_parts = 0;
    }
  }
};

} // namespace

struct ArrowImporter::State {
  Schema schema;
  std::vector<ArrowReader> readers;
  std::vector<Waiting> waiting;
  std::size_t rows_added = 0;

  /// Cuts the column where its blocks end.
  [[nodiscard]] std::vector<Chunk> read(const ArrowArray& batch, std::size_t column) const {
    const ArrowArray& array = *batch.children[column];
    const auto first = static_cast<std::size_t>(batch.offset + array.offset);
    const auto size = static_cast<std::size_t>(batch.length);
    std::vector<Chunk> parts;
    try {
      const ArrowReader::Read read_part = readers[column].open(array);
      std::size_t room = block_rows - waiting[column].rows_in_parts;
      for (std::size_t done = 0; done < size; done += std::exchange(room, block_rows)) {
        parts.push_back(read_part(first + done, std::min(room, size - done)));
      }
    } catch (const BadArrowValue& bad) {
      fail(ErrorKind::BadInput, "column '{}', row {}: {}", schema[column].name,
           rows_added + bad.index - first + 1, bad.what());
    } catch (const Error& error) {
      throw with_context(fmt::format("column '{}'", schema[column].name), error);
    }
    return parts;
  }
};

ArrowImporter::ArrowImporter(const ArrowSchema& schema) : state_(std::make_unique<State>()) {
  if (schema.release == nullptr || std::string_view(schema.format) != "+s") {
    fail(ErrorKind::InvalidArgument, "the Arrow schema is released, or not a struct of columns");
  }
  std::vector<Field> fields;
  for (const ArrowSchema* field : std::span(schema.children, schema.n_children)) {
    const std::string name = field->name != nullptr ? field->name : "";
    try {
      state_->readers.push_back(ArrowReader::of(*field));
    } catch (const Error& error) {
      throw with_context(fmt::format("column '{}'", name), error);
    }
    fields.push_back({name, state_->readers.back().type});
  }
  state_->waiting.resize(fields.size());
  state_->schema = std::move(fields);
}

ArrowImporter::ArrowImporter(ArrowImporter&&) noexcept = default;
ArrowImporter& ArrowImporter::operator=(ArrowImporter&&) noexcept = default;
ArrowImporter::~ArrowImporter() = default;

const Schema& ArrowImporter::schema() const { return state_->schema; }

void ArrowImporter::add(const ArrowArray& record_batch) {
  if (record_batch.release == nullptr || record_batch.n_children != std::ssize(state_->readers)) {
    fail(ErrorKind::InvalidArgument, "the Arrow array is released, or does not have {} columns",
         schema().size());
  }
  if (record_batch.null_count > 0) {
    fail(ErrorKind::InvalidArgument, "the Arrow array has null rows, which a record batch cannot");
  }
  std::vector<std::vector<Chunk>> columns(schema().size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    columns[column] = state_->read(record_batch, column);
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (Chunk& part : columns[column]) {
      state_->waiting[column].add(std::move(part));
    }
  }
  state_->rows_added += static_cast<std::size_t>(record_batch.length);
}

Batch ArrowImporter::take_blocks() {
  std::vector<Column> columns;
  for (const Field& field : schema()) {
    const auto blocks = std::exchange(state_->waiting[columns.size()].blocks, {});
    columns.emplace_back(field.name, field.type, blocks);
  }
  return Batch(std::move(columns));
}

Batch ArrowImporter::take_all() {
  for (Waiting& column : state_->waiting) {
    column.close_block();
  }
  return take_blocks();
}

Batch import_batch(const ArrowSchema& schema, const ArrowArray& record_batch) {
  ArrowImporter importer(schema);
  importer.add(record_batch);
  return importer.take_all();
}

} // namespace tickgraph
