#include "operators/formula/checked.hpp"
#include "operators/formula/conditions.hpp"
#include "operators/formula/conversions.hpp"
#include "operators/formula/rowwise.hpp"
#include "operators/formula/simd.hpp"

#include <cmath>
#include <numeric>

// Functions of any number of arguments, which skip those that are null.

namespace tickgraph::formula {
namespace {

using std::int64_t;

/// `reduce` gets a row's values that are not null. With none, the row is null.
template <class T, auto reduce> Chunk reduce_rows(const KernelInput& input) {
  std::vector<T> present(input.operands.size());
  return RowWriter(input, all_bits).fill([&](std::size_t row) {
    std::size_t count = 0;
    for (const Operand& operand : input.operands) {
      const std::size_t at = row_in(*operand.values, row);
      present[count] = operand.values->cells<T>()[at];
      count += operand.values->is_null(at) ? 0 : 1;
    }
    return count > 0 ? std::optional(reduce(std::span(present).first(count))) : std::nullopt;
  });
}

WideInteger wide_sum(std::span<int64_t> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), WideInteger{0});
}

int64_t integer_sum(std::span<int64_t> numbers) {
  return checked_integer<int64_t>(wide_sum(numbers));
}

double floating_sum(std::span<double> numbers) {
  return static_cast<double>(std::accumulate(numbers.begin(), numbers.end(), 0.0L));
}

int64_t integer_product(std::span<int64_t> numbers) {
  if (std::ranges::find(numbers, 0) != numbers.end()) {
    return 0;
  }
  // With no zero the magnitude never shrinks, so stopping once it is too large loses nothing.
  constexpr WideInteger largest = WideInteger{1} << 63;
  WideInteger product = 1;
  for (std::size_t at = 0; at < numbers.size() && product >= -largest && product <= largest; ++at) {
    product *= numbers[at];
  }
  return checked_integer<int64_t>(product);
}

double floating_product(std::span<double> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 1.0, std::multiplies());
}

double integer_mean(std::span<int64_t> numbers) {
  return static_cast<double>(wide_sum(numbers)) / static_cast<double>(numbers.size());
}

double floating_mean(std::span<double> numbers) {
  return floating_sum(numbers) / static_cast<double>(numbers.size());
}

double median(std::span<double> numbers) {
  if (std::ranges::any_of(numbers, [](double number) { return std::isnan(number); })) {
    return std::nan("");
  }
  std::ranges::sort(numbers);
  return std::midpoint(numbers[(numbers.size() - 1) / 2], numbers[numbers.size() / 2]);
}

struct Reduction {
  Type argument;
  Type result;
  Chunk (*kernel)(const KernelInput&);
};

/// Takes the first of `reductions` that all arguments widen to.
void add_reduction(FunctionRegistry& registry, std::string_view name,
                   std::initializer_list<Reduction> reductions) {
  for (const Reduction& reduction : reductions) {
    registry.add_generic(name, reduction.argument.name() + ", ...", [=](Call& call) -> NodePtr {
      const bool fits =
          !call.arguments.empty() && widen_all(call.builder, call.arguments, reduction.argument);
      return fits ? call.run(reduction.result, reduction.kernel) : nullptr;
    });
  }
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
  add_reduction(registry, "sum",
                {{Type::Long, Type::Long, reduce_rows<int64_t, integer_sum>},
                 {Type::Double, Type::Double, reduce_rows<double, floating_sum>}});
  add_reduction(registry, "product",
                {{Type::Long, Type::Long, reduce_rows<int64_t, integer_product>},
                 {Type::Double, Type::Double, reduce_rows<double, floating_product>}});
  add_reduction(registry, "avg",
                {{Type::Long, Type::Double, reduce_rows<int64_t, integer_mean>},
                 {Type::Double, Type::Double, reduce_rows<double, floating_mean>}});
  add_reduction(registry, "median", {{Type::Double, Type::Double, reduce_rows<double, median>}});
  registry.add_generic("min", "numbers or times of one kind",
                       [](Call& call) { return bind_extreme(call, simd::Binary::Min); });
  registry.add_generic("max", "numbers or times of one kind",
                       [](Call& call) { return bind_extreme(call, simd::Binary::Max); });
  registry.add_generic("count", "values that are not vectors", [](Call& call) -> NodePtr {
    const auto is_vector = [](const NodePtr& node) { return node->type.is_vector(); };
    return std::ranges::any_of(call.arguments, is_vector) ? nullptr
                                                          : call.run(Type::Long, count_values);
  });
}

} // namespace tickgraph::formula
