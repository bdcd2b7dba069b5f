#include "runtime/scope.hpp"

#include "base/errors.hpp"

#include <algorithm>

namespace tickgraph {

Scope::Scope(const std::string& name)
    : label_(name.empty() ? "a scope" : fmt::format("scope '{}'", name)) {}

void Scope::check_unreleased() const {
  if (released_) {
    fail(ErrorKind::Liveness, "{} has been released, and cannot be used again", label_);
  }
}

void Scope::add(Reference reference) {
  const std::scoped_lock lock(mutex_);
  check_unreleased();
  const TableId id = reference.node()->id;
  references_.emplace(id, std::move(reference));
}

void Scope::drop_one(const NodePtr& node) {
  Reference dropped;
  {
    const std::scoped_lock lock(mutex_);
    check_unreleased();
    // Ids are unique only within a runtime.
    const auto [first, last] = references_.equal_range(node->id);
    const auto held =
        std::find_if(first, last, [&](const auto& entry) { return entry.second.node() == node; });
    if (held != last) {
      dropped = std::move(references_.extract(held).mapped());
    }
  }
  dropped.release();
}

bool Scope::release() {
  std::multimap<TableId, Reference> references;
  {
    const std::scoped_lock lock(mutex_);
    if (released_.exchange(true)) {
      return false;
    }
    references.swap(references_);
  }
  // Parents first: their children still hold them, so only the last releases wait for the graph.
  for (auto& [id, reference] : references) {
    reference.release();
  }
  return true;
}

std::vector<std::shared_ptr<Scope>>& Scope::stack() {
  thread_local std::vector<std::shared_ptr<Scope>> scopes;
  return scopes;
}

std::shared_ptr<Scope> Scope::innermost() {
  if (stack().empty()) {
    return nullptr;
  }
  stack().back()->check_unreleased();
  return stack().back();
}

} // namespace tickgraph
