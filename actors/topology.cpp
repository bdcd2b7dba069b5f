#include "actors/topology.hpp"

#include <algorithm>

namespace tickgraph {

Vertex* Topology::find(TableId id) const {
  const auto found = vertices_.find(id);
  return found != vertices_.end() ? found->second.get() : nullptr;
}

Vertex& Topology::usable(const Node& node) const {
  // A node is no longer live by the time that it is removed.
  node.check_usable();
  return *find(node.id);
}

Vertex* Topology::reusable(const Vertex& parent, const std::string& memo_key) {
  const auto found = parent.memo.find(memo_key);
  if (found == parent.memo.end()) {
    return nullptr;
  }
  Vertex& child = *found->second;
  const bool is_as_new = !child.depends_on_history || child.stats.runs == 0;
  return is_as_new && !child.failure && child.node->state == Node::State::Live ? &child : nullptr;
}

Vertex* Topology::newest() const {
  return vertices_.empty() ? nullptr : vertices_.rbegin()->second.get();
}

Vertex& Topology::add(Vertex vertex) {
  const TableId id = vertex.node->id;
  Vertex& added = *(vertices_[id] = std::make_unique<Vertex>(std::move(vertex)));
  for (Vertex* parent : added.parents) {
    if (parent != nullptr) {
      if (const auto& key = added.node->followed_key) {
        parent->followers.emplace(*key, &added);
      } else {
        parent->children.push_back(&added);
      }
      added.depth = std::max(added.depth, parent->depth + 1);
    }
  }
  if (!added.memo_key.empty()) {
    auto& memo = (*std::ranges::find_if(added.parents, std::identity()))->memo;
    // The key is a view of its own vertex's text, so an older entry must go first.
    memo.erase(added.memo_key);
    memo.emplace(added.memo_key, &added);
  }
  return added;
}

void Topology::remove(Vertex& vertex) {
  set_wake(vertex, {});
  for (Vertex* parent : vertex.parents) {
    if (parent == nullptr) {
      continue;
    }
    if (const auto& key = vertex.node->followed_key) {
      const auto [first, last] = parent->followers.equal_range(*key);
      parent->followers.erase(
          std::find_if(first, last, [&](const auto& entry) { return entry.second == &vertex; }));
    } else {
      parent->children.erase(std::ranges::find(parent->children, &vertex));
    }
    if (const auto entry = parent->memo.find(vertex.memo_key);
        entry != parent->memo.end() && entry->second == &vertex) {
      parent->memo.erase(entry);
    }
  }
  const TableId id = vertex.node->id;
  vertices_.erase(id);
}

void Topology::set_wake(Vertex& vertex, Wake wake) {
  if (wake == vertex.wake) {
    return;
  }
  wakes_.erase({vertex.wake.time, vertex.node->id});
  if (wake != Wake{}) {
    wakes_.emplace(std::pair(wake.time, vertex.node->id), &vertex);
  }
  finite_inputs_ += std::size_t{wake.has_finite_input} - std::size_t{vertex.wake.has_finite_input};
  vertex.wake = wake;
}

void Topology::for_each_due(Instant time, const std::function<void(Vertex&)>& visit) const {
  for (auto due = wakes_.begin(); due != wakes_.end() && due->first.first <= time; ++due) {
    visit(*due->second);
  }
}

void Topology::publish_wakes(Graph::Status& status) const {
  status.wake = {wakes_.empty() ? Wake::never : wakes_.begin()->first.first, finite_inputs_ > 0};
  const auto other =
      std::ranges::find_if(wakes_, [](const auto& entry) { return !entry.second->wake.is_timer; });
  status.wake_without_timers = other != wakes_.end() ? other->first.first : Wake::never;
  status.first_finite_wake = Wake::never;
  if (step_ == 0 && finite_inputs_ > 0) {
    // A generator with no start of its own takes the clock's.
    const auto first = std::ranges::find_if(wakes_, [](const auto& entry) {
      return entry.second->wake.has_finite_input && entry.first.first != Wake::next_cycle;
    });
    status.first_finite_wake = first != wakes_.end() ? first->first.first : Wake::never;
  }
}

std::vector<TableStats> Topology::table_stats() const {
  std::vector<TableStats> all;
  for (const auto& [id, vertex] : vertices_) {
    const Node& node = *vertex->node;
    TableStats& stats = all.emplace_back(vertex->stats);
    stats.name = node.name();
    stats.operation = node.operation;
    stats.graph = node.graph->name;
    stats.bytes = node.account->bytes();
    stats.holders = node.holders();
    for (const Vertex* child : vertex->children) {
      stats.holders.push_back(child->node->label());
    }
    for (const auto& [key, follower] : vertex->followers) {
      stats.holders.push_back(follower->node->label());
    }
  }
  return all;
}

} // namespace tickgraph
