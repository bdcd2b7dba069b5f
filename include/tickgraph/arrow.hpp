#pragma once

// Trades batches through the Arrow C data interface, which needs no Arrow library.

#include <tickgraph/batch.hpp>

#include <cstdint>
#include <memory>

// The interface's own definitions, under the guard that its specification prescribes.
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

extern "C" {

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema** children;
  struct ArrowSchema* dictionary;
  void (*release)(struct ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  struct ArrowArray** children;
  struct ArrowArray* dictionary;
  void (*release)(struct ArrowArray*);
  void* private_data;
};

} // extern "C"

#endif

namespace tickgraph {

/// Turns the record batches of one stream into batches. Each string column keeps one dictionary
/// for the whole stream, and rows are cut into whole blocks, which tables adopt without a copy.
/// It copies what it is given: the caller still owns, and releases, the Arrow structures.
/// Threads: one at a time.
class ArrowImporter {
public:
  /// Throws `ErrorKind::TypeMismatch`, naming the column, for a type that no column can hold.
  explicit ArrowImporter(const ArrowSchema& schema);
  ArrowImporter(ArrowImporter&&) noexcept;
  ArrowImporter& operator=(ArrowImporter&&) noexcept;
  ~ArrowImporter();

  [[nodiscard]] const Schema& schema() const;

  /// Throws `ErrorKind::BadInput`, naming the column and the row, for a value that its column
  /// cannot hold exactly. Nothing of that record batch is then kept.
  void add(const ArrowArray& record_batch);
  /// The whole blocks among the rows added and not yet taken.
  [[nodiscard]] Batch take_blocks();
  /// All rows added and not yet taken.
  [[nodiscard]] Batch take_all();

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One record batch, as `ArrowImporter` reads it.
[[nodiscard]] Batch import_batch(const ArrowSchema& schema, const ArrowArray& record_batch);

// These fill `out` with a struct of the columns. The caller must release it, and any thread may.
void export_schema(const Schema& schema, ArrowSchema* out);
/// Throws `ErrorKind::InvalidArgument` if a column has over 2 GiB of text; export slices then.
void export_batch(const Batch& batch, ArrowArray* out);

} // namespace tickgraph
