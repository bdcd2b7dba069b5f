#pragma once

#include <tickgraph/table.hpp>

#include <memory>
#include <string>

namespace tickgraph {

class Scope;

/// What both kinds of scope can do. Misuse throws `ErrorKind::Liveness` and changes nothing.
class ScopeBase {
public:
  ScopeBase(const ScopeBase&) = delete;
  ScopeBase& operator=(const ScopeBase&) = delete;

  /// Adds one reference from this scope.
  void manage(const Referent& referent);
  /// Drops one reference from this scope, if it has any.
  void unmanage(const Referent& referent);
  /// Adds a reference from the scope that encloses this one, or from the referent's own handles if
  /// none does. This scope must be the innermost open one.
  void preserve(const Referent& referent);

protected:
  explicit ScopeBase(const std::string& name);
  ScopeBase(ScopeBase&&) noexcept = default;
  ~ScopeBase() = default;

  std::shared_ptr<Scope> scope_;
};

/// Owns the tables and listeners that a thread makes while it is open, until it is released. They
/// then stop, even if handles remain, unless something else holds them. Threads: any; each thread
/// has its own stack of open scopes.
class LivenessScope : public ScopeBase {
public:
  /// `name` is what `Runtime::live_tables` calls it.
  explicit LivenessScope(const std::string& name = "") : ScopeBase(name) {}
  LivenessScope(LivenessScope&&) noexcept = default;
  /// Releases it, if nothing has.
  ~LivenessScope();

  /// Keeps a scope open on the thread that opened it.
  class Opened {
  public:
    Opened(const Opened&) = delete;
    Opened& operator=(const Opened&) = delete;
    ~Opened();

    /// Closes it early. It must be the innermost open scope of the calling thread.
    void close();

  private:
    friend class LivenessScope;
    friend class LivenessBlock;
    explicit Opened(std::shared_ptr<Scope> scope);

    std::shared_ptr<Scope> scope_;
  };

  /// Makes it this thread's innermost scope. It can be opened any number of times.
  [[nodiscard]] Opened open();

  /// Drops all its references. Once this returns, no table that it freed ticks and no such listener
  /// is called again. Inside an inline listener it cannot wait: listeners stop at once, but tables
  /// may tick a few more times.
  void release();
};

/// A scope for one block of code: open from its construction, and released by its destruction.
class LivenessBlock : public ScopeBase {
public:
  explicit LivenessBlock(const std::string& name = "");
  ~LivenessBlock();

private:
  LivenessScope::Opened opened_;
};

} // namespace tickgraph
