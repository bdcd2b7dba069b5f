#include "connectors/csv/quotes.hpp"

#include "base/errors.hpp"
#include "connectors/csv/text.hpp"

#include <utility>

namespace tickgraph::csv {
namespace {

constexpr std::string_view advice =
    "if quotes do not enclose cells in this file, set the option 'quoting' to false";

std::size_t closing_quote(std::string_view rows, std::size_t opening) {
  std::size_t at = rows.find('"', opening + 1);
  while (at != std::string_view::npos && rows.substr(at + 1).starts_with('"')) {
    at = rows.find('"', at + 2);
  }
  return at;
}

} // namespace

std::vector<std::string_view> check_quotes(std::string_view rows, std::int64_t line,
                                           char delimiter) {
  const auto ends_cell = [&](char letter) {
    return letter == delimiter || letter == '\n' || letter == '\r';
  };
  std::vector<std::string_view> paddings;
  for (auto at = rows.find('"'); at != std::string_view::npos; at = rows.find('"', at + 1)) {
    if (at > 0 && !ends_cell(rows[at - 1])) {
      continue;
    }
    const std::size_t opening = std::exchange(at, closing_quote(rows, at));
    if (at == std::string_view::npos) {
      break;
    }
    std::size_t end = at + 1;
    for (; end < rows.size() && !ends_cell(rows[end]); ++end) {
      if (rows[end] != ' ' && rows[end] != '\t') {
        fail(ErrorKind::BadInput,
             "line {}: a cell begins with a quote, but goes on after the quote on line {} that "
             "closes it; write a quote within quotes twice, or {}",
             line + count_lines(rows.substr(0, opening)), line + count_lines(rows.substr(0, at)),
             advice);
      }
    }
    if (end > at + 1) {
      paddings.push_back(rows.substr(at + 1, end - at - 1));
    }
  }
  return paddings;
}

void refuse_open_quote(std::int64_t line) {
  fail(ErrorKind::BadInput, "line {}: a quote is opened and never closed; {}", line, advice);
}

} // namespace tickgraph::csv
