#pragma once

namespace tickgraph {

/// A structure of Arrow's C interface that is released with its scope, unless a consumer has taken
/// it.
template <class Node> struct Owned : Node {
  Owned() : Node{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) {
      this->release(this);
    }
  }
};

} // namespace tickgraph
