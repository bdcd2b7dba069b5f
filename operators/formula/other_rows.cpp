// The part of `Builder` for `Column_`, by which a formula reads other rows than its own.

#include "operators/formula/builder.hpp"
#include "operators/formula/conversions.hpp"

namespace tickgraph::formula {
namespace {

/// Farther than any table is long, yet safe to add to a position.
constexpr std::int64_t farthest = std::int64_t{1} << 61;

Chunk elements_of(std::size_t slot, const KernelInput& input) {
  const Chunk& indexes = input[0];
  Chunk positions(Type::Long, indexes.size());
  const auto cells = positions.mutable_cells<RowKey>();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    cells[row] = indexes.is_null(row) ? no_row : indexes.cells<RowKey>()[row];
  }
  const FormulaInput& rows = input.frame.input;
  return rows.sources[slot]->read(positions.cells<RowKey>(), rows.version);
}

} // namespace

bool Builder::is_column_vector(std::string_view name) const {
  return name.ends_with('_') && !is_variable(name) &&
         find_column(name.substr(0, name.size() - 1)) != nullptr;
}

const Field& Builder::column_behind(std::string_view name, Place place) {
  if (!scope_.has_other_rows) {
    source_.fail(ErrorKind::InvalidArgument, place,
                 "'{}' would read other rows of a column, which this operation cannot do; compute "
                 "it with update first",
                 name);
  }
  uses_.other_rows = true;
  return *find_column(name.substr(0, name.size() - 1));
}

NodePtr Builder::neighbour(std::string_view name, std::int64_t distance, Place place) {
  const Field& field = column_behind(name, place);
  const Reach reach{distance == 0 ? Reach::Own : Reach::Neighbour,
                    std::clamp(distance, -farthest, farthest)};
  return std::make_shared<InputColumn>(field.type, place, slot_of(field, reach));
}

NodePtr Builder::element(std::string_view name, NodePtr index, Place place) {
  const Field& field = column_behind(name, place);
  if (!widens_to(*index, Type::Long)) {
    source_.fail(ErrorKind::TypeMismatch, index->place, "an index is a whole number, not {}",
                 index->type.name());
  }
  const std::size_t slot = slot_of(field, {Reach::Indexed});
  NodePtr node = make_kernel_node(
      field.type, place, {convert(*this, std::move(index), Type::Long)},
      [slot](const KernelInput& input) { return elements_of(slot, input); }, Cost::Slight);
  node->traits.column = Node::many_inputs;
  return finish(std::move(node));
}

NodePtr Builder::whole_column(std::string_view name, Place place) {
  const Field& field = column_behind(name, place);
  if (field.type.is_vector()) {
    source_.fail(ErrorKind::TypeMismatch, place,
                 "column '{}' is {}, and a column of vectors cannot be read whole", field.name,
                 field.type.name());
  }
  const std::size_t slot = slot_of(field, {Reach::Whole});
  NodePtr node = leaf(Type::vector_of(field.type), place, [slot](const KernelInput& input) {
    return input.frame.input.columns[slot].slice(0, 1);
  });
  // All rows have one code, so what depends on it alone is computed once.
  node->traits.column = static_cast<int>(slot);
  return node;
}

} // namespace tickgraph::formula
