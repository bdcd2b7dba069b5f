#pragma once

#include "base/executor.hpp"

#include <tickgraph/batch.hpp>

namespace tickgraph {

/// Rows that a static table reads all at once, on its runtime's threads.
class WholeSource : public BatchSource {
public:
  /// Comes before `schema` and `next`.
  virtual void load(Executor& executor) = 0;
};

} // namespace tickgraph
