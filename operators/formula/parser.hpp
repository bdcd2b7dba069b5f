#pragma once

#include "operators/formula/builder.hpp"

namespace tickgraph::formula {

struct Assignment {
  std::string name;
  NodePtr value;
};

Assignment parse_column(Builder& builder);
NodePtr parse_filter(Builder& builder);

} // namespace tickgraph::formula
