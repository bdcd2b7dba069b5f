#pragma once

// Reads text while it is being written; link with libtickgraph-connectors.

#include <tickgraph/connectors.hpp>

namespace tickgraph {

struct StreamOptions {
  /// CSV or JSON Lines, in UTF-8.
  FileFormat format = FileFormat::Csv;
  /// Whether the end of a regular file is only the end so far.
  bool follow = false;
  /// The zone of times that state none.
  std::string time_zone{};
  // The rest are as in `CsvOptions`.
  std::optional<bool> day_first{};
  std::optional<std::vector<std::string>> null_values{};
  // For CSV only. Without a header, the cells come in the order of the schema.
  std::optional<char> delimiter{};
  bool header = true;
  std::optional<bool> skip_totals{};
  std::optional<char> decimal{};
  bool quoting = true;
};

/// Rows from standard input, a pipe or a growing file. It reads only when it is asked to, which
/// holds back a pipe's writer. Threads: one at a time.
class TextStream {
public:
  /// `path` is "-" for standard input. Reads nothing yet. Columns beyond `schema` are left out.
  TextStream(const std::filesystem::path& path, const Schema& schema, const StreamOptions& options);
  TextStream(TextStream&&) noexcept;
  TextStream& operator=(TextStream&&) noexcept;
  ~TextStream();

  /// The rows, perhaps none, that the next bytes complete, or nothing if no byte has arrived.
  /// Never waits. Throws `ErrorKind::BadInput`, naming the line.
  [[nodiscard]] std::optional<Batch> poll();
  [[nodiscard]] bool has_ended() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace tickgraph
