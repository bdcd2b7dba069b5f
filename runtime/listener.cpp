#include "base/errors.hpp"
#include "runtime/engine.hpp"
#include "runtime/scope.hpp"
#include "runtime/update_data.hpp"

#include <algorithm>

namespace tickgraph {

using Part = UpdateData::Part;

Referent::Referent(const Table& table) : handle(table.handle()) {}

Referent::Referent(const Listener& listener) : handle(listener.handle()) {
  if (!handle) {
    fail(ErrorKind::InvalidArgument, "the listener is empty");
  }
}

bool Update::is_first() const { return data_->step.is_first_load; }

std::int64_t Update::step() const { return data_->step.number; }

Instant Update::time() const { return data_->step.time; }

Rows Update::removed() const { return data_->rows(Part::Removed, data_->delta.removed); }

std::span<const Shift> Update::shifts() const { return data_->delta.shifts.ranges(); }

Rows Update::added() const { return data_->rows(Part::Added, data_->delta.added); }

Rows Update::modified() const { return data_->rows(Part::Modified, data_->delta.modified); }

Rows Update::modified_previous() const {
  return data_->rows(Part::ModifiedPrevious, data_->delta.shifts.undo(data_->delta.modified));
}

std::vector<std::string> Update::modified_columns() const {
  std::vector<std::string> names;
  for (std::size_t column = 0; column < data_->schema.size(); ++column) {
    if (data_->delta.modified_columns.has(column)) {
      names.push_back(data_->schema[column].name);
    }
  }
  return names;
}

Rows Update::table() const { return data_->table(); }

Rows Update::read(const Table& table) const {
  const auto named = std::ranges::find(data_->reads, table.handle()->node);
  if (named == data_->reads.end()) {
    fail(ErrorKind::InvalidArgument, "to read {} a listener must name it in the option reads",
         table.handle()->node->label());
  }
  return data_->read(static_cast<std::size_t>(named - data_->reads.begin()));
}

void ListenerCalls::update(const UpdateData& data) const {
  const Scope::Hidden hidden;
  const MemoryAccount::Use hosts_memory(nullptr);
  on_update(Update(data));
}

void ListenerCalls::error(const Error& cause) const noexcept {
  if (on_error && is_attached()) {
    try {
      const Scope::Hidden hidden;
      on_error(cause);
    } catch (...) { // NOLINT(bugprone-empty-catch): there is nobody left to tell
    }
  }
}

TableData listener_table(std::span<const TablePtr> parents) {
  return {{},
          {},
          nullptr,
          std::ranges::any_of(parents, &TableData::is_ticking) ? Growth::Any : Growth::Static};
}

void Listener::stop() {
  if (handle_) {
    retire(handle_->node);
  }
}

Listener Table::listen(UpdateCallback on_update, ListenOptions options) const {
  if (!on_update) {
    fail(ErrorKind::InvalidArgument, "listen needs a function to call");
  }
  Table followed = *this;
  {
    // Only the listener holds the tables that narrow its view.
    const Scope::Hidden hidden;
    followed = options.columns.empty() ? followed : followed.view(options.columns);
    followed =
        options.window ? followed.slice(options.window->start, options.window->stop) : followed;
  }
  Engine& engine = *handle_->engine;
  const NodePtr node = engine.new_node("listen");
  node->is_listener = true;
  ListenerCalls calls{std::move(on_update), std::move(options.on_error), node, {}};
  std::vector<HandlePtr> parents = {followed.handle_};
  for (const Referent& table : options.reads) {
    if (table.handle->node->is_listener) {
      fail(ErrorKind::InvalidArgument, "the option reads takes tables, not listeners");
    }
    parents.push_back(table.handle);
    calls.reads.push_back(table.handle->node);
  }
  std::function<void()> announce;
  Listener listener(engine.create(node, nullptr, parents, [&](std::span<const TablePtr> tables) {
    return options.queue ? make_queued_listener(engine.environment(), tables, std::move(calls),
                                                options, announce)
                         : make_inline_listener(engine.environment(), tables, std::move(calls));
  }));
  if (announce) {
    announce();
  }
  return listener;
}

} // namespace tickgraph
