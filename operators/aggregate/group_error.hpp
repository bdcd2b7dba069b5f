#pragma once

#include "operators/aggregate/aggregator.hpp"

#include <tickgraph/error.hpp>

namespace tickgraph {

/// An aggregator's failure in one group, whose key only the operator knows.
struct GroupError : Error {
  GroupError(GroupId failed, const std::string& message)
      : Error(ErrorKind::Evaluation, message), group(failed) {}

  GroupId group;
};

} // namespace tickgraph
