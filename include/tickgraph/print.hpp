#pragma once

#include <tickgraph/rows.hpp>

#include <fmt/core.h>

#include <iosfwd>
#include <string>
#include <string_view>

namespace tickgraph {

struct PrintOptions {
  /// A longer table shows its first and last rows, this many in all.
  std::size_t max_rows = 20;
  /// A wider cell is cut to this many terminal columns.
  std::size_t max_cell_width = 60;
};

/// The names, the types and the rows in aligned columns, each line with its line end.
[[nodiscard]] std::string to_string(const Batch& batch, const PrintOptions& options = {});
/// Cost: reads only the rows that it shows.
[[nodiscard]] std::string to_string(const Rows& rows, const PrintOptions& options = {});

std::ostream& operator<<(std::ostream& stream, const Batch& batch);
std::ostream& operator<<(std::ostream& stream, const Rows& rows);

/// `text` with escapes, such as `\n` and `\x1b`, for all that a terminal would act on.
[[nodiscard]] std::string printable(std::string_view text);

} // namespace tickgraph

template <class Printed>
struct fmt::formatter<Printed, char,
                      std::enable_if_t<std::is_same_v<Printed, tickgraph::Batch> ||
                                       std::is_base_of_v<tickgraph::Rows, Printed>>> {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  static auto format(const Printed& printed, fmt::format_context& context) {
    return fmt::format_to(context.out(), "{}", tickgraph::to_string(printed));
  }
};
