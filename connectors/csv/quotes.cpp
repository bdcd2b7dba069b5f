#include "connectors/csv/quotes.hpp"

#include "base/errors.hpp"
#include "connectors/csv/text.hpp"

namespace tickgraph::csv {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view advice =
    "if quotes do not enclose cells in this file, set the option 'quoting' to false";

std::size_t closing_quote(std::string_view rows, std::size_t opening) {
  std::size_t at = rows.find('"', opening + 1);
  while (at != none && rows.substr(at + 1).starts_with('"')) {
    at = rows.find('"', at + 2);
  }
  return at;
}

} // namespace

Quotes::Quotes(std::string_view lines, const Syntax& syntax) : lines_(lines) {
  const auto ends_cell = [&](std::size_t at) {
    return at == lines.size() || lines[at] == syntax.delimiter || lines[at] == '\n' ||
           lines[at] == '\r';
  };
  const auto is_padding = [&](std::size_t at) {
    return !ends_cell(at) && (lines[at] == ' ' || lines[at] == '\t');
  };
  for (auto at = syntax.quoting ? lines.find('"') : none; at != none;
       at = lines.find('"', at + 1)) {
    std::size_t begin = at;
    while (begin > 0 && is_padding(begin - 1)) {
      --begin;
    }
    if (begin > 0 && !ends_cell(begin - 1)) {
      continue;
    }
    const std::size_t closing = closing_quote(lines, at);
    std::size_t end = closing == none ? lines.size() : closing + 1;
    while (is_padding(end)) {
      ++end;
    }
    // After a space, only quotes around the rest of a cell in one line count.
    if (begin < at &&
        (closing == none || !ends_cell(end) || count_lines(lines.substr(at, closing - at)) > 0)) {
      continue;
    }
    if (closing == none) {
      break;
    }
    if (!ends_cell(end)) {
      stray_ = {at, closing};
      break;
    }
    drop({begin, at});
    drop({closing + 1, end});
    at = closing;
  }
  if (!paddings_.empty()) {
    unpadded_ += lines.substr(paddings_.back().end);
  }
}

void Quotes::drop(Span padding) {
  if (padding.begin < padding.end) {
    const std::size_t copied = paddings_.empty() ? 0 : paddings_.back().end;
    unpadded_ += lines_.substr(copied, padding.begin - copied);
    paddings_.push_back(padding);
  }
}

std::size_t Quotes::with_padding(std::size_t bytes) const {
  for (const auto [begin, end] : paddings_) {
    bytes += begin < bytes ? end - begin : 0;
  }
  return bytes;
}

void Quotes::refuse_stray(std::int64_t line) const {
  if (stray_) {
    fail(ErrorKind::BadInput,
         "line {}: a cell begins with a quote, but goes on after the quote on line {} that closes "
         "it; write a quote within quotes twice, or {}",
         line + count_lines(lines_.substr(0, stray_->begin)),
         line + count_lines(lines_.substr(0, stray_->end)), advice);
  }
}

void refuse_open_quote(std::int64_t line) {
  fail(ErrorKind::BadInput, "line {}: a quote is opened and never closed; {}", line, advice);
}

} // namespace tickgraph::csv
