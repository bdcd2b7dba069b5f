#pragma once

#include "connectors/file_identity.hpp"

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace tickgraph::csv {

/// The line ends in `text`: LF, CRLF or CR.
std::int64_t count_lines(std::string_view text);

/// The first line of `text` with its line end.
std::string_view first_line(std::string_view text);

/// A file as it was when this was made, which every pass over it must find again.
struct TextFile {
  TextFile(std::filesystem::path name, std::string its_encoding)
      : path(std::move(name)), encoding(std::move(its_encoding)),
        content(FileIdentity::of(path).content) {}

  std::filesystem::path path;
  /// Empty for UTF-8.
  std::string encoding;
  FileIdentity::Content content;
};

/// A window on a file's text, decompressed and decoded, that holds whole lines of valid UTF-8.
class Text {
public:
  explicit Text(const TextFile& file);
  /// UTF-8 that arrives through `feed`.
  Text();

  void feed(std::string_view bytes);
  /// No more will be fed, so the last line is whole.
  void finish() { is_growing_ = false; }
  [[nodiscard]] bool is_growing() const { return is_growing_; }

  [[nodiscard]] std::string_view window() const {
    return std::string_view(text_).substr(begin_, end_ - begin_);
  }
  /// The number of the window's first line, counted from 1.
  [[nodiscard]] std::int64_t line() const { return line_; }

  /// Makes the window longer, or returns false at the end of the file or of the lines fed.
  bool extend();
  /// Drops the window's first `bytes`, which are whole lines.
  void consume(std::size_t bytes);
  void skip_lines(std::int64_t count);

private:
  /// Returns false at the end of the file.
  bool read_more();
  [[noreturn]] void refuse_encoding(std::int64_t line) const;

  std::shared_ptr<arrow::io::ReadableFile> file_;
  FileIdentity::Content content_{};
  std::shared_ptr<arrow::io::InputStream> stream_;
  std::string encoding_;
  /// An `iconv_t`, or none for UTF-8.
  std::shared_ptr<void> decoder_;
  std::string undecoded_;
  std::string text_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::int64_t line_ = 1;
  bool is_growing_ = false;
};

} // namespace tickgraph::csv
