#pragma once

#include "operators/formula/formula.hpp"

#include <tickgraph/expression.hpp>
#include <tickgraph/settings.hpp>

#include <map>

namespace tickgraph {

/// Where a list of expressions stands.
enum class Role : std::uint8_t { Filter, StoredColumn, ViewColumn };

/// Throws for a barrier that is declared twice, or respected before it is declared, and for those
/// that mean nothing in this role.
void check_barriers(std::span<const Expression> expressions, Role role);

/// Whether its rows must run in order, on one thread at a time.
bool is_stateful(const Expression& expression, const Formula& formula, bool stateless_by_default);

/// Whether `later` respects a barrier that `earlier` declares.
bool waits_for(const Expression& later, const Expression& earlier);

/// Whether it may call functions with side effects in several places. A chunk would run each for
/// all its rows in turn, so a serial formula of this kind must take one row at a time.
bool has_calls_to_interleave(const Formula& formula);

/// What barriers, declared and implicit, ask of the columns of one call, which run in stages.
class ColumnOrder {
public:
  explicit ColumnOrder(const Settings& settings)
      : has_implicit_barriers_(settings.serial_select_implicit_barriers ||
                               !settings.stateless_select_by_default) {}

  /// How many stages must have run before the next column starts.
  [[nodiscard]] std::size_t earliest(const Expression& column, bool is_serial) const;
  /// Notes that the next column is complete after `stages`.
  void add(const Expression& column, bool is_serial, std::size_t stages);

private:
  bool has_implicit_barriers_;
  /// The stages after which each barrier's column, and the last serial one, are complete.
  std::map<std::string, std::size_t> barriers_;
  std::size_t last_serial_ = 0;
};

} // namespace tickgraph
