#include "storage/print.hpp"

#include "base/utf8.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <ostream>

namespace tickgraph {
namespace {

constexpr std::string_view ellipsis = "...";

/// Calls `visit(bytes, code_point)` for each character. A byte that is not UTF-8 has the code -1.
template <class Visit> void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const auto [bytes, code_point] = take_character(text);
    visit(bytes, code_point ? static_cast<std::int32_t>(*code_point) : -1);
  }
}

/// Controls, line separators, and the marks that reorder the text around them.
bool acts_on_terminal(std::int32_t code_point) {
  return utf8proc_category(code_point) == UTF8PROC_CATEGORY_CC ||
         (code_point >= 0x2028 && code_point <= 0x202e) ||
         (code_point >= 0x2066 && code_point <= 0x2069);
}

struct Cell {
  std::string text;
  /// In terminal columns.
  std::size_t width = 0;
};

Cell make_cell(std::string_view text, std::size_t max_width) {
  Cell whole{printable(text)};
  Cell cut;
  for_each_character(whole.text, [&](std::string_view bytes, std::int32_t code_point) {
    whole.width += static_cast<std::size_t>(utf8proc_charwidth(code_point));
    if (whole.width + ellipsis.size() <= max_width) {
      cut.text += bytes;
      cut.width = whole.width;
    }
  });
  if (whole.width <= max_width) {
    return whole;
  }
  return {cut.text.append(ellipsis), cut.width + ellipsis.size()};
}

/// Pads the fractions of plain numbers, so that their points line up.
void align_points(std::span<Cell> cells) {
  const auto fraction_of = [](const Cell& cell) {
    return cell.text.size() - std::min(cell.text.find_first_of(".e"), cell.text.size());
  };
  std::size_t longest = 0;
  for (const Cell& cell : cells) {
    longest = std::max(longest, cell.text == ellipsis ? 0 : fraction_of(cell));
  }
  for (Cell& cell : cells) {
    const std::size_t padding = cell.text == ellipsis ? 0 : longest - fraction_of(cell);
    cell.text.append(padding, ' ');
    cell.width += padding;
  }
}

} // namespace

std::string cell_text(const Value& value) {
  const std::string text = value.to_string();
  return !value.is_null() && (text.empty() || text == "null") ? '"' + text + '"' : text;
}

std::string printable(std::string_view text) {
  std::string shown;
  for_each_character(text, [&](std::string_view bytes, std::int32_t code_point) {
    if (code_point == '\n' || code_point == '\r' || code_point == '\t') {
      shown += code_point == '\n' ? "\\n" : code_point == '\r' ? "\\r" : "\\t";
    } else if (code_point >= 0 && !acts_on_terminal(code_point)) {
      shown += bytes;
    } else if (bytes.size() == 1) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
    } else {
      shown += fmt::format("\\u{:04x}", code_point);
    }
  });
  return shown;
}

std::string lay_out(const Batch& head, const Batch& tail, std::size_t size,
                    const PrintOptions& options) {
  constexpr std::size_t heading_lines = 3;
  const bool has_gap = head.size() + tail.size() < size;
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < head.columns().size(); ++index) {
    const Column& column = head.columns()[index];
    std::vector<Cell> cells = {make_cell(column.name(), std::string::npos),
                               make_cell(column.type().name(), std::string::npos),
                               {}};
    const auto add_cells = [&](const Batch& part) {
      for (const Value& value : part.columns()[index].values()) {
        cells.push_back(make_cell(cell_text(value), options.max_cell_width));
      }
    };
    add_cells(head);
    if (has_gap) {
      cells.push_back({std::string(ellipsis), ellipsis.size()});
    }
    add_cells(tail);
    if (column.type().is_floating()) {
      align_points(std::span(cells).subspan(heading_lines));
    }
    const std::size_t width = std::ranges::max(cells, {}, &Cell::width).width;
    cells[heading_lines - 1] = {std::string(width, '-'), width};
    lines.resize(cells.size());
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const std::string padding(width - cells[line].width, ' ');
      lines[line] += index > 0 ? "  " : "";
      lines[line] +=
          column.type().is_number() ? padding + cells[line].text : cells[line].text + padding;
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text + fmt::format("({} {})\n", size, size == 1 ? "row" : "rows");
}

std::string to_string(const Batch& batch, const PrintOptions& options) {
  return print_ends(batch.size(), options, [&](std::size_t first, std::size_t count) {
    return batch.slice(first, count);
  });
}

std::ostream& operator<<(std::ostream& stream, const Batch& batch) {
  return stream << to_string(batch);
}

} // namespace tickgraph
