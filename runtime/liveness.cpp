#include "base/errors.hpp"
#include "runtime/engine.hpp"
#include "runtime/scope.hpp"

#include <tickgraph/liveness.hpp>

#include <algorithm>

namespace tickgraph {
namespace {

void check_innermost(const std::shared_ptr<Scope>& scope, std::string_view action) {
  const auto& stack = Scope::stack();
  if (std::ranges::find(stack, scope) == stack.end()) {
    fail(ErrorKind::Liveness, "cannot {} {}: it is not open on this thread", action,
         scope->label());
  }
  if (stack.back() != scope) {
    fail(ErrorKind::Liveness, "cannot {} {}: {} is still open inside it", action, scope->label(),
         stack.back()->label());
  }
}

} // namespace

ScopeBase::ScopeBase(const std::string& name) : scope_(std::make_shared<Scope>(name)) {}

void ScopeBase::manage(const Referent& referent) {
  scope_->check_unreleased();
  scope_->add(Reference::retain(referent.handle->node, scope_->label()));
}

void ScopeBase::unmanage(const Referent& referent) { scope_->drop_one(referent.handle->node); }

void ScopeBase::preserve(const Referent& referent) {
  check_innermost(scope_, "preserve in");
  const auto& stack = Scope::stack();
  if (stack.size() > 1) {
    Scope& outer = *stack[stack.size() - 2];
    outer.add(Reference::retain(referent.handle->node, outer.label()));
    return;
  }
  Reference reference = Reference::retain(referent.handle->node, handle_holder);
  const std::scoped_lock lock(referent.handle->mutex);
  referent.handle->own = std::move(reference);
}

LivenessScope::~LivenessScope() {
  if (scope_) {
    scope_->release();
  }
}

LivenessScope::Opened::Opened(std::shared_ptr<Scope> scope) : scope_(std::move(scope)) {
  scope_->check_unreleased();
  Scope::stack().push_back(scope_);
}

LivenessScope::Opened::~Opened() {
  // A destructor cannot refuse, so out of order it takes just this scope off the stack.
  auto& stack = Scope::stack();
  if (const auto open = std::find(stack.rbegin(), stack.rend(), scope_); open != stack.rend()) {
    stack.erase(open.base() - 1);
  }
}

void LivenessScope::Opened::close() {
  if (!scope_) {
    fail(ErrorKind::Liveness, "the scope has been closed already");
  }
  check_innermost(scope_, "close");
  Scope::stack().pop_back();
  scope_ = nullptr;
}

LivenessScope::Opened LivenessScope::open() { return Opened(scope_); }

void LivenessScope::release() {
  if (!scope_->release()) {
    scope_->check_unreleased();
  }
}

LivenessBlock::LivenessBlock(const std::string& name) : ScopeBase(name), opened_(scope_) {}

LivenessBlock::~LivenessBlock() { scope_->release(); }

} // namespace tickgraph
