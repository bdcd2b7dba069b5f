#pragma once

#include <tickgraph/connectors.hpp>

namespace tickgraph {

/// Streams a table's changes to a file: its columns after `CycleTime` and `ChangeKind`.
/// Threads: call it only between the table's cycles.
class ChangeLog {
public:
  /// Checks the path, and leaves nothing on disk.
  explicit ChangeLog(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }

  /// Logs the present rows, and from then on each cycle's changes.
  void follow(const Table& table, const WriteOptions& options);
  /// Puts a text file in its place now, so that others can watch it grow.
  void publish();
  /// Hands the rows so far to the file. Throws if any could not be read or written.
  void flush();
  /// Throws if the file cannot be made whole, as after any write that failed.
  void close();
  /// Puts the file in its place, unless it is there.
  void commit();
  [[nodiscard]] bool has_failed() const { return failure_.has_value(); }

private:
  void add(const Update& update, std::string_view kind, const Rows& rows);
  void write_gathered();
  /// A sink that has failed is not used again.
  void use_sink(const std::function<void(BatchSink&)>& use);

  StagedFile file_;
  bool is_whole_ = false;
  bool is_committed_ = false;
  Schema schema_;
  std::unique_ptr<BatchSink> sink_;
  /// Small changes, gathered so that a cycle costs no write. Values hold on to no block of the
  /// table.
  std::vector<Row> gathered_;
  std::optional<Error> failure_;
  Listener listener_;
};

} // namespace tickgraph
