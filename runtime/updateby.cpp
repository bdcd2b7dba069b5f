#include <tickgraph/updateby.hpp>

#include <array>

namespace tickgraph::updateby {
namespace {

using Named = Argument::Named;

Argument argument_of(DeltaControl control) {
  constexpr std::array words{"null_dominates", "value_dominates", "zero_dominates"};
  return Value(words.at(static_cast<std::size_t>(control)));
}

Argument argument_of(OperationControl control) {
  constexpr std::array words{"skip", "reset", "throw", "poison"};
  return Named{{"on_null", Value(words.at(static_cast<std::size_t>(control.on_null)))},
               {"on_nan", Value(words.at(static_cast<std::size_t>(control.on_nan)))}};
}

} // namespace

UpdateByOperation cum_sum(const Strings& cols) { return {"cum_sum", cols}; }

UpdateByOperation cum_prod(const Strings& cols) { return {"cum_prod", cols}; }

UpdateByOperation cum_min(const Strings& cols) { return {"cum_min", cols}; }

UpdateByOperation cum_max(const Strings& cols) { return {"cum_max", cols}; }

UpdateByOperation cum_count_where(const std::string& col, const Strings& filters) {
  return {"cum_count_where", Named{{"col", Value(col)}, {"filters", filters}}};
}

UpdateByOperation forward_fill(const Strings& cols) { return {"forward_fill", cols}; }

UpdateByOperation delta(const Strings& cols, DeltaControl delta_control) {
  return {"delta", Named{{"cols", cols}, {"delta_control", argument_of(delta_control)}}};
}

UpdateByOperation ema_tick(double decay_ticks, const Strings& cols, OperationControl op_control) {
  return {"ema_tick", Named{{"decay_ticks", Value(decay_ticks)},
                            {"cols", cols},
                            {"op_control", argument_of(op_control)}}};
}

UpdateByOperation ems_tick(double decay_ticks, const Strings& cols, OperationControl op_control) {
  return {"ems_tick", Named{{"decay_ticks", Value(decay_ticks)},
                            {"cols", cols},
                            {"op_control", argument_of(op_control)}}};
}

UpdateByOperation emmin_tick(double decay_ticks, const Strings& cols, OperationControl op_control) {
  return {"emmin_tick", Named{{"decay_ticks", Value(decay_ticks)},
                              {"cols", cols},
                              {"op_control", argument_of(op_control)}}};
}

UpdateByOperation emmax_tick(double decay_ticks, const Strings& cols, OperationControl op_control) {
  return {"emmax_tick", Named{{"decay_ticks", Value(decay_ticks)},
                              {"cols", cols},
                              {"op_control", argument_of(op_control)}}};
}

UpdateByOperation emstd_tick(double decay_ticks, const Strings& cols, OperationControl op_control) {
  return {"emstd_tick", Named{{"decay_ticks", Value(decay_ticks)},
                              {"cols", cols},
                              {"op_control", argument_of(op_control)}}};
}

UpdateByOperation ema_time(const std::string& ts_col, Duration decay_time, const Strings& cols,
                           OperationControl op_control) {
  return {"ema_time", Named{{"ts_col", Value(ts_col)},
                            {"decay_time", Value(decay_time)},
                            {"cols", cols},
                            {"op_control", argument_of(op_control)}}};
}

UpdateByOperation ems_time(const std::string& ts_col, Duration decay_time, const Strings& cols,
                           OperationControl op_control) {
  return {"ems_time", Named{{"ts_col", Value(ts_col)},
                            {"decay_time", Value(decay_time)},
                            {"cols", cols},
                            {"op_control", argument_of(op_control)}}};
}

UpdateByOperation emmin_time(const std::string& ts_col, Duration decay_time, const Strings& cols,
                             OperationControl op_control) {
  return {"emmin_time", Named{{"ts_col", Value(ts_col)},
                              {"decay_time", Value(decay_time)},
                              {"cols", cols},
                              {"op_control", argument_of(op_control)}}};
}

UpdateByOperation emmax_time(const std::string& ts_col, Duration decay_time, const Strings& cols,
                             OperationControl op_control) {
  return {"emmax_time", Named{{"ts_col", Value(ts_col)},
                              {"decay_time", Value(decay_time)},
                              {"cols", cols},
                              {"op_control", argument_of(op_control)}}};
}

UpdateByOperation emstd_time(const std::string& ts_col, Duration decay_time, const Strings& cols,
                             OperationControl op_control) {
  return {"emstd_time", Named{{"ts_col", Value(ts_col)},
                              {"decay_time", Value(decay_time)},
                              {"cols", cols},
                              {"op_control", argument_of(op_control)}}};
}

UpdateByOperation rolling_sum_tick(const Strings& cols, std::int64_t rev_ticks,
                                   std::int64_t fwd_ticks) {
  return {"rolling_sum_tick",
          Named{{"cols", cols}, {"rev_ticks", Value(rev_ticks)}, {"fwd_ticks", Value(fwd_ticks)}}};
}

UpdateByOperation rolling_prod_tick(const Strings& cols, std::int64_t rev_ticks,
                                    std::int64_t fwd_ticks) {
  return {"rolling_prod_tick",
          Named{{"cols", cols}, {"rev_ticks", Value(rev_ticks)}, {"fwd_ticks", Value(fwd_ticks)}}};
}

UpdateByOperation rolling_avg_tick(const Strings& cols, std::int64_t rev_ticks,
                                   std::int64_t fwd_ticks) {
  return {"rolling_avg_tick",
          Named{{"cols", cols}, {"rev_ticks", Value(rev_ticks)}, {"fwd_ticks", Value(fwd_ticks)}}};
}

UpdateByOperation rolling_std_tick(const Strings& cols, std::int64_t rev_ticks,
                                   std::int64_t fwd_ticks) {
  return {"rolling_std_tick",
          Named{{"cols", cols}, {"rev_ticks", Value(rev_ticks)}, {"fwd_ticks", Value(fwd_ticks)}}};
}

UpdateByOperation rolling_min_tick(const Strings& cols, std::int64_t rev_ticks,
                                   std::int64_t fwd_ticks) {
  return {"rolling_min_tick",
          Named{{"cols", cols}, {"rev_ticks", Value(rev_ticks)}, {"fwd_ticks", Value(fwd_ticks)}}};
}

UpdateByOperation rolling_max_tick(const Strings& cols, std::int64_t rev_ticks,
                                   std::int64_t fwd_ticks) {
  return {"rolling_max_tick",
          Named{{"cols", cols}, {"rev_ticks", Value(rev_ticks)}, {"fwd_ticks", Value(fwd_ticks)}}};
}

UpdateByOperation rolling_count_tick(const Strings& cols, std::int64_t rev_ticks,
                                     std::int64_t fwd_ticks) {
  return {"rolling_count_tick",
          Named{{"cols", cols}, {"rev_ticks", Value(rev_ticks)}, {"fwd_ticks", Value(fwd_ticks)}}};
}

UpdateByOperation rolling_group_tick(const Strings& cols, std::int64_t rev_ticks,
                                     std::int64_t fwd_ticks) {
  return {"rolling_group_tick",
          Named{{"cols", cols}, {"rev_ticks", Value(rev_ticks)}, {"fwd_ticks", Value(fwd_ticks)}}};
}

UpdateByOperation rolling_wavg_tick(const std::string& wcol, const Strings& cols,
                                    std::int64_t rev_ticks, std::int64_t fwd_ticks) {
  return {"rolling_wavg_tick", Named{{"wcol", Value(wcol)},
                                     {"cols", cols},
                                     {"rev_ticks", Value(rev_ticks)},
                                     {"fwd_ticks", Value(fwd_ticks)}}};
}

UpdateByOperation rolling_count_where_tick(const std::string& col, const Strings& filters,
                                           std::int64_t rev_ticks, std::int64_t fwd_ticks) {
  return {"rolling_count_where_tick", Named{{"col", Value(col)},
                                            {"filters", filters},
                                            {"rev_ticks", Value(rev_ticks)},
                                            {"fwd_ticks", Value(fwd_ticks)}}};
}

UpdateByOperation rolling_sum_time(const std::string& ts_col, const Strings& cols,
                                   Duration rev_time, Duration fwd_time) {
  return {"rolling_sum_time", Named{{"ts_col", Value(ts_col)},
                                    {"cols", cols},
                                    {"rev_time", Value(rev_time)},
                                    {"fwd_time", Value(fwd_time)}}};
}

UpdateByOperation rolling_prod_time(const std::string& ts_col, const Strings& cols,
                                    Duration rev_time, Duration fwd_time) {
  return {"rolling_prod_time", Named{{"ts_col", Value(ts_col)},
                                     {"cols", cols},
                                     {"rev_time", Value(rev_time)},
                                     {"fwd_time", Value(fwd_time)}}};
}

UpdateByOperation rolling_avg_time(const std::string& ts_col, const Strings& cols,
                                   Duration rev_time, Duration fwd_time) {
  return {"rolling_avg_time", Named{{"ts_col", Value(ts_col)},
                                    {"cols", cols},
                                    {"rev_time", Value(rev_time)},
                                    {"fwd_time", Value(fwd_time)}}};
}

UpdateByOperation rolling_std_time(const std::string& ts_col, const Strings& cols,
                                   Duration rev_time, Duration fwd_time) {
  return {"rolling_std_time", Named{{"ts_col", Value(ts_col)},
                                    {"cols", cols},
                                    {"rev_time", Value(rev_time)},
                                    {"fwd_time", Value(fwd_time)}}};
}

UpdateByOperation rolling_min_time(const std::string& ts_col, const Strings& cols,
                                   Duration rev_time, Duration fwd_time) {
  return {"rolling_min_time", Named{{"ts_col", Value(ts_col)},
                                    {"cols", cols},
                                    {"rev_time", Value(rev_time)},
                                    {"fwd_time", Value(fwd_time)}}};
}

UpdateByOperation rolling_max_time(const std::string& ts_col, const Strings& cols,
                                   Duration rev_time, Duration fwd_time) {
  return {"rolling_max_time", Named{{"ts_col", Value(ts_col)},
                                    {"cols", cols},
                                    {"rev_time", Value(rev_time)},
                                    {"fwd_time", Value(fwd_time)}}};
}

UpdateByOperation rolling_count_time(const std::string& ts_col, const Strings& cols,
                                     Duration rev_time, Duration fwd_time) {
  return {"rolling_count_time", Named{{"ts_col", Value(ts_col)},
                                      {"cols", cols},
                                      {"rev_time", Value(rev_time)},
                                      {"fwd_time", Value(fwd_time)}}};
}

UpdateByOperation rolling_group_time(const std::string& ts_col, const Strings& cols,
                                     Duration rev_time, Duration fwd_time) {
  return {"rolling_group_time", Named{{"ts_col", Value(ts_col)},
                                      {"cols", cols},
                                      {"rev_time", Value(rev_time)},
                                      {"fwd_time", Value(fwd_time)}}};
}

UpdateByOperation rolling_wavg_time(const std::string& ts_col, const std::string& wcol,
                                    const Strings& cols, Duration rev_time, Duration fwd_time) {
  return {"rolling_wavg_time", Named{{"ts_col", Value(ts_col)},
                                     {"wcol", Value(wcol)},
                                     {"cols", cols},
                                     {"rev_time", Value(rev_time)},
                                     {"fwd_time", Value(fwd_time)}}};
}

UpdateByOperation rolling_count_where_time(const std::string& ts_col, const std::string& col,
                                           const Strings& filters, Duration rev_time,
                                           Duration fwd_time) {
  return {"rolling_count_where_time", Named{{"ts_col", Value(ts_col)},
                                            {"col", Value(col)},
                                            {"filters", filters},
                                            {"rev_time", Value(rev_time)},
                                            {"fwd_time", Value(fwd_time)}}};
}

} // namespace tickgraph::updateby
