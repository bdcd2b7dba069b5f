#include "actors/node.hpp"

#include "actors/graph.hpp"
#include "base/errors.hpp"

namespace tickgraph {

std::string Node::name() const {
  const std::scoped_lock lock(mutex_);
  return name_.empty() ? fmt::format("{} #{}", operation, id) : name_;
}

void Node::set_name(std::string name) {
  const std::scoped_lock lock(mutex_);
  name_ = std::move(name);
}

std::string Node::label() const {
  return fmt::format("{} '{}'", is_listener ? "listener" : "table", name());
}

trace::Table Node::trace_record() const {
  return {id, name(), graph ? graph->name : "", operation, arguments_json, parent_ids};
}

std::vector<std::string> Node::holders() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> holders;
  for (const auto& [holder, count] : holders_) {
    holders.insert(holders.end(), count, holder);
  }
  return holders;
}

Error Node::dead_error() const {
  if (state != State::Released && graph && graph->is_stopped()) {
    return with_context(label(), graph->stopped_error());
  }
  return {ErrorKind::Liveness,
          label() +
              " has been released; to use it after its liveness scope ends, preserve it there"};
}

void Node::check_usable() const {
  if (state != State::Live) {
    throw dead_error();
  }
  const std::scoped_lock lock(mutex_);
  if (failure_) {
    throw Error(*failure_);
  }
}

bool Node::is_usable() const {
  const std::scoped_lock lock(mutex_);
  return state == State::Live && !failure_;
}

void Node::set_failure(const Error& error) {
  const std::scoped_lock lock(mutex_);
  failure_ = error;
}

void Node::end_life(State reason) {
  State live = State::Live;
  state.compare_exchange_strong(live, reason);
}

} // namespace tickgraph
