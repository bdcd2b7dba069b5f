#include "operators/formula/conditions.hpp"
#include "operators/formula/conversions.hpp"
#include "operators/formula/simd.hpp"
#include "operators/formula/vector_folds.hpp"
#include "storage/cells.hpp"

// Functions of any number of arguments, or of a vector's elements, which skip those that are null.

namespace tickgraph::formula {
namespace {

using std::int64_t;

template <class Fold> Chunk fold_arguments(const KernelInput& input, const Fold& initial) {
  return RowWriter(input, all_bits).fill([&](std::size_t row) {
    Fold fold = initial;
    for (const Operand& operand : input.operands) {
      if (const std::size_t at = row_in(*operand.values, row); !operand.values->is_null(at)) {
        fold.add(operand.values->cells<typename Fold::Cell>()[at]);
      }
    }
    return fold.result();
  });
}

/// Whether the arguments are `count` vectors, whose elements are numbers that widen to `wide`.
bool are_number_vectors(const Call& call, std::size_t count, Type wide) {
  return call.arguments.size() == count &&
         std::ranges::all_of(call.arguments, [&](const NodePtr& node) {
           const Type element = node->type.is_vector() ? node->type.element() : Type::Null;
           return wide == Type::Long ? element.is_integer() : element.is_number();
         });
}

/// A call takes the first fold that its numbers widen to, so that of longs is added first.
template <class Fold>
void add_fold(FunctionRegistry& registry, std::string_view name, const Fold& initial = {}) {
  using Cell = typename Fold::Cell;
  constexpr Type wide = CellOf<Cell>::type;
  constexpr Type result = CellOf<decltype(Fold().result())>::type;
  constexpr bool is_weighted = !requires(Fold fold) { fold.add(Cell{}); };
  if constexpr (!is_weighted) {
    registry.add_generic(name, wide.name() + ", ...", [=](Call& call) -> NodePtr {
      const bool fits = !call.arguments.empty() && widen_all(call.builder, call.arguments, wide);
      const auto kernel = [initial](const KernelInput& input) {
        return fold_arguments(input, initial);
      };
      return fits ? call.run(result, kernel) : nullptr;
    });
  }
  const std::string vector = Type::vector_of(wide).name();
  registry.add_generic(name, is_weighted ? vector + ", " + vector : vector, [=](Call& call) {
    return are_number_vectors(call, is_weighted ? 2 : 1, wide)
               ? fold_vectors(call, result, initial, wide)
               : nullptr;
  });
}

bool is_one_vector(const Call& call) {
  return call.arguments.size() == 1 && call.type(0).is_vector();
}

NodePtr bind_best_element(Call& call, bool greatest) {
  if (!is_one_vector(call) || call.type(0).element().is_vector()) {
    return nullptr;
  }
  const Type element = call.type(0).element();
  if (element.is_coded()) {
    return fold_vectors(call, element, Best<std::string_view, std::string>{greatest});
  }
  return visit_cell(element,
                    [&]<class T>(T) { return fold_vectors(call, element, Best<T>{greatest}); });
}

Chunk extreme_of(const KernelInput& input, simd::Binary extreme) {
  Chunk best = broadcast(input[0], input.count);
  for (const Operand& operand : input.operands.subspan(1)) {
    const Chunk& next = *operand.values;
    if (is_null_scalar(next)) {
      continue;
    }
    Chunk better(best.type(), input.count);
    simd::apply(extreme, best, next, better);
    if (best.validity() != nullptr) {
      better = select_rows(best.validity(), better, next, input.count);
    }
    if (next.validity() != nullptr && !is_scalar(next)) {
      better = select_rows(next.validity(), better, best, input.count);
    }
    best = std::move(better);
  }
  return best;
}

NodePtr bind_extreme(Call& call, simd::Binary extreme) {
  const auto type = common_type(call.arguments);
  if (call.arguments.empty() || !type || type->is_coded() || type == Type::Bool ||
      type == Type::Null) {
    return nullptr;
  }
  const Type wide = type->width() < sizeof(std::int32_t) ? Type::Int : *type;
  widen_all(call.builder, call.arguments, wide);
  const auto kernel = [extreme](const KernelInput& input) { return extreme_of(input, extreme); };
  return convert(call.builder, call.run(wide, kernel, Cost::Slight), *type);
}

Chunk count_values(const KernelInput& input) {
  return RowWriter(input, all_bits).fill([&](std::size_t row) -> int64_t {
    return std::ranges::count_if(input.operands, [row](const Operand& operand) {
      return !operand.values->is_null(row_in(*operand.values, row));
    });
  });
}

} // namespace

void add_list_functions(FunctionRegistry& registry) {
  add_fold<Sum<int64_t>>(registry, "sum");
  add_fold<Sum<double>>(registry, "sum");
  add_fold<AbsoluteSum<int64_t>>(registry, "absSum");
  add_fold<AbsoluteSum<double>>(registry, "absSum");
  add_fold<IntegerProduct>(registry, "product");
  add_fold<FloatingProduct>(registry, "product");
  add_fold<Mean<int64_t>>(registry, "avg");
  add_fold<Mean<double>>(registry, "avg");
  add_fold<Median>(registry, "median");
  add_fold<WeightedSum<int64_t>>(registry, "wsum");
  add_fold<WeightedSum<double>>(registry, "wsum");
  add_fold<WeightedMean>(registry, "wavg");
  for (const bool takes_root : {false, true}) {
    add_fold(registry, takes_root ? "std" : "var", Spread<int64_t>{takes_root});
    add_fold(registry, takes_root ? "std" : "var", Spread<double>{takes_root});
  }
  registry.add_generic("min", "numbers or times of one kind",
                       [](Call& call) { return bind_extreme(call, simd::Binary::Min); });
  registry.add_generic("max", "numbers or times of one kind",
                       [](Call& call) { return bind_extreme(call, simd::Binary::Max); });
  registry.add_generic("min", "vector", [](Call& call) { return bind_best_element(call, false); });
  registry.add_generic("max", "vector", [](Call& call) { return bind_best_element(call, true); });
  registry.add_generic("count", "vector", [](Call& call) {
    return is_one_vector(call) ? fold_vectors(call, Type::Long, Count()) : nullptr;
  });
  registry.add_generic("count", "values that are not vectors", [](Call& call) -> NodePtr {
    const auto is_vector = [](const NodePtr& node) { return node->type.is_vector(); };
    return std::ranges::any_of(call.arguments, is_vector) ? nullptr
                                                          : call.run(Type::Long, count_values);
  });
}

} // namespace tickgraph::formula
