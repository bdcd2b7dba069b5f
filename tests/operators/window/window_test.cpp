#include "tests/harness/steps.hpp"
#include "tests/harness/values.hpp"
#include "tests/harness/window_steps.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {
namespace {

using namespace updateby;
using Ops = std::vector<UpdateByOperation>;

/// "T" is `column` with ties, and null in some rows.
Step times_from(const std::string& column) {
  return update({{"T = Bucket == 1 ? null : " + column + " - " + column + " % 3", Type::Long,
                  [column](const RowView& row) {
                    const Value& time = row[column];
                    return row["Bucket"] == Value(1) || time.is_null()
                               ? Value::null(Type::Long)
                               : Value(time.as_long() - time.as_long() % 3);
                  }}});
}

/// Tables in time order: one that only appends or blinks, one that also loses its oldest rows, and
/// one that changes anywhere.
std::vector<Query> timed_inputs() {
  const Query rising = input({"Sym", "Bucket", "Rising", "Qty", "Price", "Weight"},
                             {ScriptedKind::AppendOnly, ScriptedKind::Blink}) |
                       times_from("Rising");
  return {rising, rising | tail(50),
          input({"Sym", "Bucket", "Qty", "Price", "Weight"}) | sort("Qty") | times_from("Qty")};
}

/// Pairs of `rev` and `fwd`.
const std::vector<std::pair<int, int>> shapes{{1, 0},  {4, 0},  {0, 3},  {3, 2},  {7, -3},
                                              {-2, 6}, {2, -2}, {-1, 1}, {30, 0}, {0, 0}};

} // namespace

TEST_CASE("cumulative functions") {
  const Query table = input({"Sym", "Qty", "Price", "Weight"});
  const Ops ops{cum_sum({"SumQty = Qty", "SumPrice = Price"}),
                cum_prod("Product = Weight"),
                cum_min("Low = Price"),
                cum_max("High = Qty"),
                forward_fill("Price"),
                cum_count_where("Buys", {"Qty > 0", "Price != null"})};
  check({table | update_by(ops, "Sym")});
  check({table | update_by({cum_sum("Qty"), ema_tick(3, "Weight")})}, {.rows = 300, .cycles = 16});
}

TEST_CASE("repairs that stop once the state is as it was") {
  const Query table =
      input({"Sym", "Qty", "Price"}, {ScriptedKind::General, ScriptedKind::AddOnly});
  const Ops ops{cum_max("High = Qty"), forward_fill("Last = Price"), ema_tick(1.5, "Mean = Qty")};
  check({table | update_by(ops), table | sort("Qty") | tail(500) | update_by(ops)},
        {.rows = 900, .cycles = 16, .seeds = 8});
}

TEST_CASE("differences") {
  const Query table = input({"Bucket", "Qty", "Price", "FloatCol"});
  check({table | update_by({delta({"A = Qty", "B = FloatCol"}),
                            delta("C = Price", DeltaControl::ValueDominates),
                            delta("Qty", DeltaControl::ZeroDominates)},
                           "Bucket")});
}

TEST_CASE("exponential functions by ticks") {
  const OperationControl reset{BadDataBehavior::Reset, BadDataBehavior::Reset};
  const OperationControl poison{.on_nan = BadDataBehavior::Poison};
  check({input({"Sym", "Qty", "Price"}) |
         update_by({ema_tick(2.5, "A = Price"), ema_tick(0.5, "B = Price", poison),
                    ems_tick(4, "C = Qty", reset), emmin_tick(3, "D = Price", poison),
                    emmax_tick(3, "E = Price", reset), emstd_tick(5, "F = Qty")},
                   "Sym")});
}

TEST_CASE("exponential functions by time") {
  const Duration decay(20);
  const Ops ops{ema_time("T", decay, "A = Qty"), ems_time("T", decay, "B = Weight"),
                emmin_time("T", decay, "C = Qty"), emmax_time("T", decay, "D = Qty"),
                emstd_time("T", decay, "E = Qty", {.on_null = BadDataBehavior::Reset})};
  for (const Query& table : timed_inputs()) {
    check({table | update_by(ops, "Sym")}, {.seeds = 4});
  }
}

TEST_CASE("windows by ticks of every shape") {
  const Query table = input({"Sym", "Qty"});
  Ops ops;
  for (const auto& [rev, fwd] : shapes) {
    ops.push_back(rolling_sum_tick(fmt::format("Sum{} = Qty", ops.size()), rev, fwd));
  }
  check({table | update_by(ops, "Sym"), table | update_by(ops)});
}

TEST_CASE("windows by time of every shape") {
  Ops ops;
  for (const auto& [rev, fwd] : shapes) {
    ops.push_back(rolling_sum_time("T", fmt::format("Sum{} = Qty", ops.size()), Duration(3 * rev),
                                   Duration(3 * fwd)));
  }
  for (const Query& table : timed_inputs()) {
    check({table | update_by(ops, "Sym"), table | update_by(ops)}, {.seeds = 6});
  }
}

TEST_CASE("every rolling function by ticks") {
  const Query table = input({"Sym", "Qty", "Price", "Weight"});
  for (const int fwd : {0, 2}) {
    check(
        {table |
         update_by({rolling_sum_tick("A = Price", 5, fwd),
                    rolling_avg_tick({"B = Price", "C = Qty"}, 5, fwd),
                    rolling_std_tick({"D = Price", "E = Qty"}, 5, fwd),
                    rolling_min_tick("F = Price", 5, fwd), rolling_max_tick("G = Price", 5, fwd),
                    rolling_prod_tick({"H = Price", "I = Qty"}, 5, fwd),
                    rolling_count_tick("J = Sym", 5, fwd), rolling_group_tick("K = Price", 5, fwd),
                    rolling_wavg_tick("Weight", "L = Price", 5, fwd),
                    rolling_count_where_tick("M", {"Weight > 0", "Qty > 0"}, 5, fwd)},
                   "Sym")},
        {.seeds = 6});
  }
}

TEST_CASE("every rolling function by time") {
  const Duration rev(20);
  const Duration fwd(3);
  const Ops ops{rolling_avg_time("T", "A = Price", rev, fwd),
                rolling_std_time("T", "B = Price", rev, fwd),
                rolling_min_time("T", "C = Qty", rev, fwd),
                rolling_max_time("T", "D = Qty", rev, fwd),
                rolling_prod_time("T", "E = Weight", rev, fwd),
                rolling_count_time("T", "F = Qty", rev, fwd),
                rolling_group_time("T", "G = T", rev, fwd),
                rolling_wavg_time("T", "Weight", "H = Qty", rev, fwd),
                rolling_count_where_time("T", "I", "Qty > 0", rev, fwd),
                cum_sum("J = Qty")};
  for (const Query& table : timed_inputs()) {
    check({table | update_by(ops, "Sym")}, {.seeds = 3});
  }
}

TEST_CASE("functions that pick values take every type") {
  std::vector<std::string> columns = scalar_columns();
  columns.emplace_back("VectorCol");
  for (const std::string& column : columns) {
    Ops ops{forward_fill("A = " + column), rolling_group_tick("B = " + column, 2, 1),
            rolling_count_tick("C = " + column, 2, 1)};
    if (column != "VectorCol") {
      ops.push_back(cum_max("D = " + column));
      ops.push_back(rolling_min_tick("E = " + column, 3));
    }
    check({input({"Bucket", column}) | update_by(ops, "Bucket")}, {.rows = 40, .seeds = 3});
  }
}

TEST_CASE("groups that come and go, on several keys") {
  check({input({"Name", "Id", "Qty"}, {ScriptedKind::General, ScriptedKind::Blink}) |
         update_by({cum_sum("A = Qty"), rolling_sum_tick("B = Qty", 2, 1)}, {"Name", "Id"})},
        {.rows = 2000, .cycles = 20, .seeds = 3});
}

TEST_CASE("a result feeds other operations") {
  check({input({"Sym", "Qty"}) | update_by({rolling_sum_tick("A = Qty", 3, 1)}, "Sym") |
         update_by({cum_max("A")}) | sort("A") | head(20)});
}

} // namespace tickgraph::harness
