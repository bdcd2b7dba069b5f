#include "connectors/csv/text.hpp"

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "connectors/arrow_bridge.hpp"

#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <arrow/util/utf8.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>

namespace tickgraph::csv {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 18;
constexpr std::string_view byte_order_mark = "\ufeff";

} // namespace

std::int64_t count_lines(std::string_view text) {
  std::int64_t lines = 0;
  for (const char end : {'\n', '\r'}) {
    for (auto at = text.find(end); at != std::string_view::npos; at = text.find(end, at + 1)) {
      lines += text.substr(at, 2) == "\r\n" ? 0 : 1;
    }
  }
  return lines;
}

std::string_view first_line(std::string_view text) {
  const auto end = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }) -
      text.begin());
  return text.substr(0, end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
}

Text::Text(const TextFile& file)
    : file_(open_bytes(file.path)), content_(file.content), stream_(decompressed(file_, file.path)),
      encoding_(file.encoding) {
  arrow::util::InitializeUTF8();
  if (!encoding_.empty()) {
    iconv_t decoder = iconv_open("UTF-8", encoding_.c_str());
    if (reinterpret_cast<std::intptr_t>(decoder) == -1) {
      fail(ErrorKind::InvalidArgument, "unknown encoding '{}'; 'iconv --list' has the choices",
           encoding_);
    }
    decoder_.reset(decoder, iconv_close);
  }
  extend();
  if (window().starts_with(byte_order_mark)) {
    consume(byte_order_mark.size());
  }
}

Text::Text() : is_growing_(true) { arrow::util::InitializeUTF8(); }

void Text::feed(std::string_view bytes) {
  text_ += bytes;
  if (line_ == 1 && end_ == 0 && text_.starts_with(byte_order_mark)) {
    text_.erase(0, byte_order_mark.size());
  }
}

bool Text::read_more() {
  // Reading as much again keeps the work on a very long row linear.
  const std::size_t wanted = std::min(text_.size(), (longest_row_mib << 20) - text_.size());
  auto read = stream_->Read(static_cast<std::int64_t>(std::max(block_bytes, wanted)));
  if (FileIdentity::of_descriptor(file_->file_descriptor()).content != content_) {
    fail(ErrorKind::BadInput, "the file has changed since it was opened; read a copy, or if it "
                              "only grows, follow it as a stream");
  }
  const auto bytes = checked(std::move(read));
  if (!decoder_) {
    text_ += std::string_view(*bytes);
    return bytes->size() > 0;
  }
  undecoded_ += std::string_view(*bytes);
  char* from = undecoded_.data();
  std::size_t left = undecoded_.size();
  std::size_t room = 4 * left;
  text_.resize(text_.size() + room);
  char* to = text_.data() + text_.size() - room;
  const bool stopped = iconv(decoder_.get(), &from, &left, &to, &room) == std::size_t(-1);
  const bool is_cut_character = errno == EINVAL && bytes->size() > 0;
  text_.resize(text_.size() - room);
  if (stopped && !is_cut_character) {
    refuse_encoding(line_ + count_lines(text_));
  }
  undecoded_.erase(0, undecoded_.size() - left);
  return bytes->size() > 0;
}

bool Text::extend() {
  text_.erase(0, begin_);
  const std::size_t old_end = end_ - begin_;
  begin_ = 0;
  end_ = old_end;
  while (end_ == old_end) {
    if (text_.size() > longest_row_mib << 20) {
      // It begins after the whole lines, unless it is they that a quote has made long.
      fail(ErrorKind::BadInput, "line {}: the row is longer than {} MiB; is a quote left open?",
           line_ + (2 * old_end < text_.size() ? count_lines(window()) : 0), longest_row_mib);
    }
    if (is_growing_ || (stream_ && read_more())) {
      // A last CR may be the first half of a CRLF.
      const std::string_view settled(text_.data(), text_.size() - (text_.ends_with('\r') ? 1 : 0));
      end_ = std::max(end_, settled.find_last_of("\r\n") + 1);
      if (is_growing_ && end_ == old_end) {
        return false;
      }
    } else if (text_.size() == old_end) {
      return false;
    } else {
      text_ += text_.ends_with('\n') ? "" : "\n";
      end_ = text_.size();
    }
  }
  if (!arrow::util::ValidateUTF8(window().substr(old_end))) {
    while (arrow::util::ValidateUTF8(first_line(window()))) {
      consume(first_line(window()).size());
    }
    refuse_encoding(line_);
  }
  return true;
}

void Text::consume(std::size_t bytes) {
  line_ += count_lines(window().substr(0, bytes));
  begin_ += bytes;
}

void Text::skip_lines(std::int64_t count) {
  for (; count > 0 && (!window().empty() || extend()); --count) {
    consume(first_line(window()).size());
  }
}

void Text::refuse_encoding(std::int64_t line) const {
  if (!stream_) {
    fail(ErrorKind::BadInput, "line {}: the text is not UTF-8", line);
  }
  fail(ErrorKind::BadInput,
       "line {}: the text is not {}; name its encoding in the option 'encoding', such as "
       "windows-1252 or UTF-16",
       line, encoding_.empty() ? "UTF-8" : encoding_);
}

} // namespace tickgraph::csv
