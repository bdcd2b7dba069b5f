#include "operators/history/histories.hpp"

#include "base/errors.hpp"
#include "operators/slice/slices.hpp"

#include <limits>

namespace tickgraph {
namespace {

class AddOnlyToBlink final : public Operator {
public:
  explicit AddOnlyToBlink(const Request& request) : Operator(request.environment) {
    const TableData& parent = *request.parent;
    if (!parent.is_ticking() || !only_adds(parent.growth)) {
      fail(ErrorKind::InvalidArgument, "it needs a ticking table that only adds rows, but this {}",
           parent.is_ticking() ? "one may remove them" : "one is static");
    }
    limit_reuse(Reuse::WhileUnchanged);
    define({parent.schema, parent.columns, nullptr, Growth::Blink});
  }

  [[nodiscard]] Wake wake() const override { return wake_to_blink(); }

private:
  Delta step(const Step& step) override {
    const RowSet added = step.parents[0] ? step.parents[0]->added : RowSet();
    return {.removed = std::exchange(rows(), added), .added = added};
  }
};

class RemoveBlink final : public Operator {
public:
  explicit RemoveBlink(const Request& request) : Operator(request.environment) {
    TableData table = *request.parent;
    table.growth = table.growth == Growth::Blink ? Growth::Any : table.growth;
    define(std::move(table));
  }

private:
  Delta step(const Step& /*step*/) override { return same_as_parent(); }
};

OperatorPtr make_append_only(const Request& request) {
  if (request.parent->growth != Growth::Blink) {
    fail(ErrorKind::InvalidArgument, "it needs a blink table, and this is none");
  }
  return keep_first_rows(request, std::numeric_limits<RowKey>::max());
}

OperatorPtr make_ring(const Request& request) {
  const std::int64_t capacity = request.arguments.integer("capacity");
  const bool initialize = request.arguments.flag("initialize");
  if (capacity <= 0) {
    fail(ErrorKind::InvalidArgument, "capacity is {} but must be positive", capacity);
  }
  if (!initialize && !request.parent->is_ticking()) {
    fail(ErrorKind::InvalidArgument,
         "a static table adds no rows, so without initialize its ring would stay empty");
  }
  const auto count = static_cast<std::size_t>(capacity);
  return initialize && request.parent->growth <= Growth::AppendOnly
             ? make_tail(request, count)
             : keep_latest_rows(request, count, initialize);
}

template <class Made> OperatorPtr make(const Request& request) {
  return std::make_unique<Made>(request);
}

} // namespace

void declare_histories(OperationKinds& kinds) {
  using enum Parameter::Kind;
  kinds.push_back({"blink_to_append_only", {}, make_append_only});
  kinds.push_back({"add_only_to_blink", {}, make<AddOnlyToBlink>});
  kinds.push_back({"remove_blink", {}, make<RemoveBlink>});
  kinds.push_back(
      {"ring_table", {{"capacity", Integer}, {"initialize", Flag, true, true}}, make_ring});
  kinds.push_back(
      {"keep_last", {{"ts_col", Text}, {"duration", Parameter::Kind::Duration}}, make_keep_last});
  kinds.push_back({"snapshot_when",
                   {{.name = "trigger_table", .kind = Table, .alias = "table"},
                    {"stamp_cols", Texts, true},
                    {"initial", Flag, true, false},
                    {"incremental", Flag, true, false},
                    {"history", Flag, true, false}},
                   make_snapshot_when});
}

} // namespace tickgraph
