#pragma once

#include <tickgraph/operation.hpp>

namespace tickgraph {

/// One operation of `Table::update_by`.
using UpdateByOperation = Call;

/// In `cols`, "New = Old" names the result.
namespace updateby {

/// What `delta` gives where the row before is null or missing: null, the value itself, or 0.
enum class DeltaControl : std::uint8_t { NullDominates, ValueDominates, ZeroDominates };

enum class BadDataBehavior : std::uint8_t {
  Skip,   ///< Repeats the running value.
  Reset,  ///< Gives null, and starts afresh.
  Throw,  ///< Fails the table.
  Poison, ///< Gives NaN from then on. Not for nulls.
};

struct OperationControl {
  BadDataBehavior on_null = BadDataBehavior::Skip;
  BadDataBehavior on_nan = BadDataBehavior::Skip;
};

// Each is null until the first value, and a null row repeats the running value.
UpdateByOperation cum_sum(const Strings& cols);
UpdateByOperation cum_prod(const Strings& cols);
UpdateByOperation cum_min(const Strings& cols);
UpdateByOperation cum_max(const Strings& cols);

/// The number of rows so far that pass all `filters`.
UpdateByOperation cum_count_where(const std::string& col, const Strings& filters);

/// The latest value that is not null.
UpdateByOperation forward_fill(const Strings& cols);

/// The value less that of the row before.
UpdateByOperation delta(const Strings& cols,
                        DeltaControl delta_control = DeltaControl::NullDominates);

// The exponential average, sum, minimum, maximum and deviation. A value's weight falls by a factor
// of e over the decay.
UpdateByOperation ema_tick(double decay_ticks, const Strings& cols,
                           OperationControl op_control = {});
UpdateByOperation ems_tick(double decay_ticks, const Strings& cols,
                           OperationControl op_control = {});
UpdateByOperation emmin_tick(double decay_ticks, const Strings& cols,
                             OperationControl op_control = {});
UpdateByOperation emmax_tick(double decay_ticks, const Strings& cols,
                             OperationControl op_control = {});
UpdateByOperation emstd_tick(double decay_ticks, const Strings& cols,
                             OperationControl op_control = {});
UpdateByOperation ema_time(const std::string& ts_col, Duration decay_time, const Strings& cols,
                           OperationControl op_control = {});
UpdateByOperation ems_time(const std::string& ts_col, Duration decay_time, const Strings& cols,
                           OperationControl op_control = {});
UpdateByOperation emmin_time(const std::string& ts_col, Duration decay_time, const Strings& cols,
                             OperationControl op_control = {});
UpdateByOperation emmax_time(const std::string& ts_col, Duration decay_time, const Strings& cols,
                             OperationControl op_control = {});
UpdateByOperation emstd_time(const std::string& ts_col, Duration decay_time, const Strings& cols,
                             OperationControl op_control = {});

// Over `rev_ticks` rows that end with this one, and the `fwd_ticks` after it.
UpdateByOperation rolling_sum_tick(const Strings& cols, std::int64_t rev_ticks,
                                   std::int64_t fwd_ticks = 0);
UpdateByOperation rolling_prod_tick(const Strings& cols, std::int64_t rev_ticks,
                                    std::int64_t fwd_ticks = 0);
UpdateByOperation rolling_avg_tick(const Strings& cols, std::int64_t rev_ticks,
                                   std::int64_t fwd_ticks = 0);
UpdateByOperation rolling_std_tick(const Strings& cols, std::int64_t rev_ticks,
                                   std::int64_t fwd_ticks = 0);
UpdateByOperation rolling_min_tick(const Strings& cols, std::int64_t rev_ticks,
                                   std::int64_t fwd_ticks = 0);
UpdateByOperation rolling_max_tick(const Strings& cols, std::int64_t rev_ticks,
                                   std::int64_t fwd_ticks = 0);
UpdateByOperation rolling_count_tick(const Strings& cols, std::int64_t rev_ticks,
                                     std::int64_t fwd_ticks = 0);
UpdateByOperation rolling_group_tick(const Strings& cols, std::int64_t rev_ticks,
                                     std::int64_t fwd_ticks = 0);
UpdateByOperation rolling_wavg_tick(const std::string& wcol, const Strings& cols,
                                    std::int64_t rev_ticks, std::int64_t fwd_ticks = 0);
UpdateByOperation rolling_count_where_tick(const std::string& col, const Strings& filters,
                                           std::int64_t rev_ticks, std::int64_t fwd_ticks = 0);

// Over the rows from `rev_time` before this one to `fwd_time` after it, both ends included.
UpdateByOperation rolling_sum_time(const std::string& ts_col, const Strings& cols,
                                   Duration rev_time, Duration fwd_time = {});
UpdateByOperation rolling_prod_time(const std::string& ts_col, const Strings& cols,
                                    Duration rev_time, Duration fwd_time = {});
UpdateByOperation rolling_avg_time(const std::string& ts_col, const Strings& cols,
                                   Duration rev_time, Duration fwd_time = {});
UpdateByOperation rolling_std_time(const std::string& ts_col, const Strings& cols,
                                   Duration rev_time, Duration fwd_time = {});
UpdateByOperation rolling_min_time(const std::string& ts_col, const Strings& cols,
                                   Duration rev_time, Duration fwd_time = {});
UpdateByOperation rolling_max_time(const std::string& ts_col, const Strings& cols,
                                   Duration rev_time, Duration fwd_time = {});
UpdateByOperation rolling_count_time(const std::string& ts_col, const Strings& cols,
                                     Duration rev_time, Duration fwd_time = {});
UpdateByOperation rolling_group_time(const std::string& ts_col, const Strings& cols,
                                     Duration rev_time, Duration fwd_time = {});
UpdateByOperation rolling_wavg_time(const std::string& ts_col, const std::string& wcol,
                                    const Strings& cols, Duration rev_time, Duration fwd_time = {});
UpdateByOperation rolling_count_where_time(const std::string& ts_col, const std::string& col,
                                           const Strings& filters, Duration rev_time,
                                           Duration fwd_time = {});

} // namespace updateby

} // namespace tickgraph
