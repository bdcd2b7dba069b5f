#pragma once

#include "actors/reference.hpp"

#include <map>

namespace tickgraph {

/// What `Node::holders` shows for a table that its handles hold.
inline constexpr const char* handle_holder = "a handle";

/// The references of one liveness scope.
class Scope {
public:
  explicit Scope(const std::string& name);

  [[nodiscard]] const std::string& label() const { return label_; }

  // These throw once it is released.
  void check_unreleased() const;
  void add(Reference reference);
  void drop_one(const NodePtr& node);

  /// Returns false if it was released already.
  bool release();

  /// The calling thread's open scopes, innermost last.
  static std::vector<std::shared_ptr<Scope>>& stack();
  /// Null if none is open. Throws if that scope has been released.
  static std::shared_ptr<Scope> innermost();

  /// Hides the thread's open scopes while it lives: a listener is not part of the code that
  /// happened to call `step`.
  class Hidden {
  public:
    Hidden() : outer_(std::exchange(stack(), {})) {}
    Hidden(const Hidden&) = delete;
    Hidden& operator=(const Hidden&) = delete;
    ~Hidden() { stack() = std::move(outer_); }

  private:
    std::vector<std::shared_ptr<Scope>> outer_;
  };

private:
  std::string label_;
  std::mutex mutex_;
  std::multimap<TableId, Reference> references_;
  std::atomic<bool> released_ = false;
};

} // namespace tickgraph
