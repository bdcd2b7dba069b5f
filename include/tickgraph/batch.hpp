#pragma once

#include <tickgraph/chunk.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tickgraph {

/// A named sequence of values, held in chunks. Copies share the data, which never changes.
class Column {
public:
  /// Shares the chunks, which must have `type`; one longer than `block_rows` is sliced.
  Column(std::string name, Type type, std::vector<Chunk> chunks);
  /// Converts the values to `type`, as `Value::to` does. This is the form that takes nulls.
  static Column of(std::string name, Type type, const std::vector<Value>& values);

  // These copy the values, and take the column's type from theirs.
  Column(std::string name, const std::vector<bool>& values);
  Column(std::string name, std::span<const std::int8_t> values);
  Column(std::string name, std::span<const std::int16_t> values);
  Column(std::string name, std::span<const std::int32_t> values);
  Column(std::string name, std::span<const std::int64_t> values);
  Column(std::string name, std::span<const float> values);
  Column(std::string name, std::span<const double> values);
  Column(std::string name, std::span<const Instant> values);
  Column(std::string name, std::span<const std::string> values);
  Column(std::string name, std::span<const std::string_view> values);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// None is empty or longer than `block_rows`.
  [[nodiscard]] const std::vector<Chunk>& chunks() const { return chunks_; }
  [[nodiscard]] std::vector<Value> values() const;
  /// Shares the data.
  [[nodiscard]] Column slice(std::size_t first, std::size_t count) const;

private:
  std::string name_;
  Type type_;
  std::size_t size_ = 0;
  std::vector<Chunk> chunks_;
};

/// Columns of equal length: the form in which rows enter and leave the engine. Copies are cheap.
class Batch {
public:
  Batch() = default;
  /// Throws `ErrorKind::InvalidArgument` if the lengths differ.
  explicit Batch(std::vector<Column> given);
  /// Converts each value to its column's type. An error names the row and the column.
  Batch(const Schema& schema, const std::vector<Row>& rows);

  [[nodiscard]] std::size_t size() const { return columns().empty() ? 0 : columns()[0].size(); }
  [[nodiscard]] Schema schema() const;
  [[nodiscard]] const std::vector<Column>& columns() const;
  /// Throws `ErrorKind::UnknownName`.
  [[nodiscard]] const Column& column(std::string_view name) const;
  [[nodiscard]] std::vector<Row> rows() const;
  /// Shares the data.
  [[nodiscard]] Batch slice(std::size_t first, std::size_t count) const;

private:
  std::shared_ptr<const std::vector<Column>> columns_;
};

/// Rows that arrive a batch at a time, as from a file. Called by one thread at a time.
class BatchSource {
public:
  virtual ~BatchSource() = default;

  /// What errors call it, such as a file's path.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual const Schema& schema() const = 0;
  /// The next rows, with the columns of `schema`, or nothing at the end.
  /// Throws `ErrorKind::BadInput`, naming the place.
  virtual std::optional<Batch> next() = 0;
};

} // namespace tickgraph
