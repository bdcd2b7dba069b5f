#pragma once

#include <tickgraph/rows.hpp>

#include <fmt/core.h>

#include <compare>
#include <optional>
#include <stdexcept>

namespace tickgraph::harness {

/// Something that the engine got wrong.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
void require(bool holds, fmt::format_string<const Args&...> format, const Args&... args) {
  if (!holds) {
    throw Fault(fmt::vformat(format, fmt::make_format_args(args...)));
  }
}

/// What a table promises about its changes.
struct Traits {
  bool blink = false;
  bool append_only = false;
};

/// How far a number may be from the expected one. 0 still admits the other zero; none does not.
using Slack = std::optional<double>;

/// A table as plain vectors. `Value` only carries the data: all comparisons are the harness's own.
struct Frame {
  Schema schema{};
  std::vector<Row> rows{};
  /// An expected frame leaves these out where any keys will do.
  std::vector<RowKey> keys{};
  Traits traits{};
  /// Of an expected frame: empty, or one for each cell.
  std::vector<std::vector<Slack>> slack{};
};

Frame read(const Rows& rows);

/// The engine order, for values of one type: null, then ascending, then NaN. The zeros tie.
std::weak_ordering order(const Value& left, const Value& right);

struct RowLess {
  bool operator()(const Row& left, const Row& right) const;
};

/// Throws a `Fault` that begins with `what`, at the first cell or key that differs.
void require_equal(std::string_view what, const Frame& actual, const Frame& expected);
/// The same for one cell of the row with `key`.
void require_equal(std::string_view what, RowKey key, const Field& field, const Value& actual,
                   const Value& expected, Slack slack = {});
/// The same, and that the table claims the traits that its twin does.
void require_as_recomputed(const Frame& actual, const Frame& expected);

std::vector<std::size_t> indexes_of(const Schema& schema, const std::vector<std::string>& names);
Row pick(const Row& row, const std::vector<std::size_t>& columns);
std::string joined(const std::vector<std::string>& texts);

} // namespace tickgraph::harness
