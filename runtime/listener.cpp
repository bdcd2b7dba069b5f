#include "base/errors.hpp"
#include "runtime/engine.hpp"
#include "runtime/rows_data.hpp"
#include "runtime/scope.hpp"

namespace tickgraph {

struct UpdateData {
  const RowsData& whole;
  const Delta& delta;
  const Step& step;

  [[nodiscard]] Rows rows(RowSet keys, Version version) const {
    auto data = std::make_shared<RowsData>(whole);
    data->rows = std::move(keys);
    data->version = version;
    return Rows(std::move(data));
  }
};

namespace {

/// A leaf of the graph that calls the host in place of keeping a table.
class InlineListener final : public Operator {
public:
  InlineListener(const EnvironmentPtr& environment, const TablePtr& parent, const Node& node,
                 UpdateCallback on_update, ListenOptions options)
      : Operator(environment), node_(node), on_update_(std::move(on_update)),
        options_(std::move(options)), whole_{environment, parent, {}, Version::Current, calls_} {
    define({{}, {}, nullptr, parent->growth, false});
  }

  void on_failure(const Error& error) noexcept override {
    if (options_.on_error && node_.state == Node::State::Live) {
      try {
        const Scope::Hidden hidden;
        options_.on_error(error);
      } catch (...) { // NOLINT(bugprone-empty-catch): there is nobody left to tell
      }
    }
  }

private:
  Delta step(const Step& step) override {
    if (step.parents[0]->empty() || node_.state != Node::State::Live) {
      return {};
    }
    const Scope::Hidden hidden;
    const MemoryAccount::Use hosts_memory(nullptr);
    whole_.call = *calls_;
    const auto end_call = [](std::atomic<std::uint64_t>* calls) { ++*calls; };
    const std::unique_ptr<std::atomic<std::uint64_t>, decltype(end_call)> call(calls_.get());
    const UpdateData data{whole_, *step.parents[0], step};
    on_update_(Update(data));
    return {};
  }

  const Node& node_;
  UpdateCallback on_update_;
  ListenOptions options_;
  std::shared_ptr<std::atomic<std::uint64_t>> calls_ =
      std::make_shared<std::atomic<std::uint64_t>>();
  RowsData whole_;
};

} // namespace

bool Update::is_first() const { return data_->step.is_first_load; }

std::int64_t Update::step() const { return data_->step.number; }

Instant Update::time() const { return data_->step.time; }

Rows Update::removed() const { return data_->rows(data_->delta.removed, Version::Previous); }

std::span<const Shift> Update::shifts() const { return data_->delta.shifts.ranges(); }

Rows Update::added() const { return data_->rows(data_->delta.added, Version::Current); }

Rows Update::modified() const { return data_->rows(data_->delta.modified, Version::Current); }

Rows Update::modified_previous() const {
  return data_->rows(data_->delta.shifts.undo(data_->delta.modified), Version::Previous);
}

std::vector<std::string> Update::modified_columns() const {
  const Schema& schema = data_->whole.table->schema;
  std::vector<std::string> names;
  for (std::size_t column = 0; column < schema.size(); ++column) {
    if (data_->delta.modified_columns.has(column)) {
      names.push_back(schema[column].name);
    }
  }
  return names;
}

Rows Update::table() const { return data_->rows(data_->whole.table->rows(), Version::Current); }

void Listener::stop() {
  if (handle_ && handle_->node->graph) {
    retire(handle_->node);
  }
}

Listener Table::listen(UpdateCallback on_update, ListenOptions options) const {
  if (!on_update) {
    fail(ErrorKind::InvalidArgument, "listen needs a function to call");
  }
  Engine& engine = *handle_->engine;
  const NodePtr node = engine.new_node("listen");
  node->is_listener = true;
  return Listener(
      engine.create(node, nullptr, {&handle_, 1}, [&](std::span<const TablePtr> parents) {
        return std::make_unique<InlineListener>(engine.environment(), parents[0], *node,
                                                std::move(on_update), std::move(options));
      }));
}

} // namespace tickgraph
