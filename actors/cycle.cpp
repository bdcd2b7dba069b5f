#include "actors/cycle.hpp"

#include "actors/actor.hpp"
#include "actors/actor_system.hpp"
#include "operators/partition/partitions.hpp"

namespace tickgraph {

void Cycle::begin(Instant time, Instant wakes_until, SteadyTime start) {
  time_ = time;
  input_rows_ = 0;
  runs_.clear();
  is_traced_ = graph_.system->tracer->is_on();
  graph_.input.cut([&](Input& input) {
    input_rows_ += input.rows;
    for (Input::Part& part : input.parts) {
      if (Vertex* source = topology_.find(part.table); source != nullptr && !source->failure) {
        source->edits.push_back(std::move(part.edit));
        wake(*source, start);
      }
    }
  });
  for (const auto& [inbox, due] : graph_.expected()) {
    if (Vertex* vertex = topology_.find(inbox->id); vertex != nullptr && due.first <= time) {
      wake(*vertex, start);
    }
  }
  topology_.for_each_due(wakes_until, [&](Vertex& vertex) { wake(vertex, start); });
  advance(start);
}

void Cycle::wake(Vertex& vertex, SteadyTime now) {
  if (vertex.failure || std::exchange(vertex.is_woken, true)) {
    return;
  }
  woken_.push_back(&vertex);
  // Once its only parent has run, nothing else can concern a node.
  const Vertex* only_parent = vertex.parents.size() == 1 ? vertex.parents[0] : nullptr;
  if (only_parent != nullptr && (only_parent->delta || only_parent->failure)) {
    dispatch(vertex, now);
  } else {
    waiting_.emplace(vertex.depth, vertex.node->id, &vertex);
  }
}

void Cycle::wake_followers(const Vertex& partitioned, SteadyTime now) {
  if (partitioned.failure) {
    for (const auto& [key, follower] : partitioned.followers) {
      wake(*follower, now);
    }
    return;
  }
  const Partitions& partitions = Partitions::of(*partitioned.table);
  const PartitionKeys& keys = *partitions.keys;
  for (const auto* ids : {&keys.left, &partitions.changed, &keys.arrived}) {
    for (const auto id : *ids) {
      const auto [first, last] = partitioned.followers.equal_range(keys.by_id[id].name);
      std::for_each(first, last, [&](const auto& entry) { wake(*entry.second, now); });
    }
  }
}

void Cycle::advance(SteadyTime now) {
  while (!waiting_.empty()) {
    const auto [depth, id, vertex] = waiting_.top();
    while (running_ > 0 && running_by_depth_[top_depth_] == 0) {
      ++top_depth_;
    }
    if (running_ > 0 && top_depth_ < depth) {
      return;
    }
    waiting_.pop();
    dispatch(*vertex, now);
  }
  if (running_ > 0) {
    return;
  }
  for (Vertex* vertex : woken_) {
    vertex->is_woken = false;
    vertex->inputs.clear();
    vertex->delta = nullptr;
  }
  woken_.clear();
  ending_ = to_end_.size();
  for (const Vertex* vertex : to_end_) {
    tell(*vertex, message::CycleEnd{});
  }
  to_end_.clear();
}

void Cycle::dispatch(Vertex& vertex, SteadyTime now) {
  running_by_depth_.resize(std::max(running_by_depth_.size(), vertex.depth + 1));
  ++running_by_depth_[vertex.depth];
  top_depth_ = running_++ == 0 ? vertex.depth : std::min(top_depth_, vertex.depth);
  vertex.ready_at = now;

  const message::Turn turn{&vertex, topology_.step(), time_};
  bool changed = false;
  for (const Vertex* parent : vertex.parents) {
    if (parent != nullptr && parent->failure) {
      tell(vertex, message::ParentFailed{turn, *parent->failure});
      return;
    }
    changed = changed || (parent != nullptr && parent->delta);
    if (vertex.parents.size() > 1) {
      vertex.inputs.push_back(parent != nullptr ? parent->delta : nullptr);
    }
  }
  if (changed) {
    tell(vertex,
         message::Delta{turn, vertex.inputs.empty() ? std::span(&vertex.parents[0]->delta, 1)
                                                    : vertex.inputs});
  } else {
    tell(vertex, message::CycleStart{turn, std::exchange(vertex.edits, {})});
  }
}

void Cycle::on_stepped(message::Stepped& answer) {
  Vertex& vertex = *answer.vertex;
  --running_by_depth_[vertex.depth];
  --running_;
  record(vertex, answer);
  topology_.set_wake(vertex, answer.wake);
  vertex.delta = std::move(answer.delta);
  if (answer.failure) {
    vertex.failure = std::move(answer.failure);
    vertex.table = nullptr;
  } else if (answer.needs_cycle_end) {
    to_end_.push_back(&vertex);
  }
  if (vertex.delta || vertex.failure) {
    for (Vertex* child : vertex.children) {
      wake(*child, answer.end);
    }
    if (!vertex.followers.empty()) {
      wake_followers(vertex, answer.end);
    }
  }
  advance(answer.end);
}

void Cycle::record(Vertex& vertex, const message::Stepped& answer) {
  static const Delta nothing;
  // A listener has no delta of its own, so it reports what it was shown.
  const Vertex* followed = vertex.node->is_listener ? vertex.parents[0] : nullptr;
  const DeltaPtr& shown = followed != nullptr ? followed->delta : answer.delta;
  const Delta& delta = shown ? *shown : nothing;
  ++vertex.stats.runs;
  vertex.stats.run_time += answer.end - answer.start;
  vertex.stats.changed_rows += static_cast<std::int64_t>(delta.row_count());
  if (is_traced_) {
    const Node& node = *vertex.node;
    runs_.push_back({node.id, node.is_listener, answer.thread, vertex.ready_at, answer.start,
                     answer.end, delta.added.size(), delta.removed.size(), delta.modified.size(),
                     node.account->bytes()});
    if (answer.failure) {
      graph_.system->tracer->record(trace::Failure{node.id, answer.failure->what()});
    }
  }
}

void Cycle::tell(const Vertex& vertex, NodeMessage&& message) const {
  send(*vertex.node->mailbox, std::move(message), graph_.system->pool->here());
}

} // namespace tickgraph
