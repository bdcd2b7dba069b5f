#pragma once

#include "base/errors.hpp"

#include <tickgraph/type.hpp>

namespace tickgraph {

/// One of several inputs whose rows go into one table.
struct LabelledSchema {
  const Schema& schema;
  std::string_view label;
};

/// For each column of `first`, its index in `other`. Throws unless they have the same names and
/// types, with `mend` at the end of the message.
inline std::vector<std::size_t> same_columns(LabelledSchema first, LabelledSchema other,
                                             std::string_view mend) {
  for (const auto& [with, without] : {std::pair(first, other), std::pair(other, first)}) {
    for (const Field& field : with.schema) {
      const std::optional<std::size_t> index = without.schema.find(field.name);
      if (!index) {
        fail(ErrorKind::InvalidArgument, "{} has the column '{}' but {} does not; {}", with.label,
             field.name, without.label, mend);
      }
      if (const Type type = without.schema[*index].type; type != field.type) {
        fail(ErrorKind::TypeMismatch, "column '{}' is {} in {} but {} in {}; {}", field.name,
             field.type.name(), with.label, type.name(), without.label, mend);
      }
    }
  }
  return other.schema.indexes_of(first.schema.names());
}

} // namespace tickgraph
