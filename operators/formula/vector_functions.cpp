#include "base/time_fields.hpp"
#include "operators/formula/conversions.hpp"
#include "operators/formula/rowwise.hpp"
#include "operators/formula/vector_kernel.hpp"
#include "storage/packed_vector.hpp"

namespace tickgraph::formula {
namespace {

using std::int64_t;

/// The most nulls that `subVector` adds, so that a wrong index cannot exhaust memory.
constexpr int64_t most_padding = 1 << 20;

Chunk sizes_of(const KernelInput& input, std::span<const Vectors> vectors) {
  return RowWriter(input, 0).fill(
      [&](std::size_t row) { return static_cast<int64_t>(vectors[0].size(row)); });
}

/// Each row's element at `index_of(row)`. A negative index wraps around to one past any end.
template <class IndexOf>
Chunk pick(const KernelInput& input, const Vectors& vectors, IndexOf index_of) {
  std::vector<Vectors::Range> ranges(input.count);
  for (std::size_t row = 0; row < input.count; ++row) {
    const bool is_wanted =
        (input.count == 1 || test_bit(input.frame.needed, row)) &&
        !input.operands.back().values->is_null(row_in(*input.operands.back().values, row));
    ranges[row] = {row, is_wanted ? static_cast<std::size_t>(index_of(row)) : all_bits, 1};
  }
  return vectors.elements(ranges);
}

Chunk elements_at(const KernelInput& input, std::span<const Vectors> vectors) {
  return pick(input, vectors[0], Reader<int64_t>(input, 1));
}

Chunk last_elements(const KernelInput& input, std::span<const Vectors> vectors) {
  return pick(input, vectors[0], [&](std::size_t row) { return vectors[0].size(row) - 1; });
}

/// The part of the range that lies outside the vector is null.
Chunk sub_vector(const Vectors& vectors, std::size_t row, int64_t from, int64_t to) {
  const auto size = static_cast<int64_t>(vectors.size(row));
  const int64_t inside = std::clamp<int64_t>(to, 0, size) - std::clamp<int64_t>(from, 0, size);
  if (to < from || Int128{to} - from - inside > most_padding) {
    fail(ErrorKind::Evaluation, "{} to {} is not a range in or near a vector of size {}", from, to,
         size);
  }
  const int64_t before = from < 0 ? std::min<int64_t>(to, 0) - from : 0;
  const Vectors::Range ranges[] = {
      {row, all_bits, static_cast<std::size_t>(before)},
      {row, static_cast<std::size_t>(from + before), static_cast<std::size_t>(to - from - before)}};
  return vectors.elements(ranges);
}

Chunk sub_vectors(const KernelInput& input, std::span<const Vectors> vectors) {
  const Reader<int64_t> from(input, 1);
  const Reader<int64_t> to(input, 2);
  return RowWriter(input, 0).fill([&](std::size_t row) {
    return pack_vector(sub_vector(vectors[0], row, from(row), to(row)));
  });
}

Chunk vectors_of(const KernelInput& input) {
  const std::size_t size = input.operands.size();
  std::vector<Chunk> columns;
  std::vector<std::uint32_t> by_row(input.count * size);
  for (std::size_t index = 0, first = 0; index < size; first += input[index++].size()) {
    columns.push_back(input[index]);
    for (std::size_t row = 0; row < input.count; ++row) {
      by_row[row * size + index] = static_cast<std::uint32_t>(first + row_in(input[index], row));
    }
  }
  const Chunk elements = Chunk::concat(input[0].type(), columns).take(by_row);
  std::string packed;
  return RowWriter(input, all_bits).fill([&](std::size_t row) {
    return pack_vector(elements, row * size, size, packed);
  });
}

/// Runs `formula`, whose columns are the operands, down the elements of one row.
Chunk map_elements(const Node& formula, std::span<const Chunk> operands, std::size_t size) {
  std::vector<Chunk> parts;
  std::vector<Chunk> columns(operands.size());
  for (std::size_t first = 0; first < size; first += block_rows) {
    const std::size_t count = std::min(block_rows, size - first);
    std::ranges::transform(operands, columns.begin(), [&](const Chunk& operand) {
      return is_scalar(operand) ? operand : operand.slice(first, count);
    });
    Mask all;
    set_first_rows(all.data(), count);
    try {
      parts.push_back(
          evaluate_rows(formula, {{.columns = columns, .keys = {}}, count, all.data()}));
    } catch (const RowFailure& failure) {
      fail(ErrorKind::Evaluation, "at element {}: {}", first + failure.row, failure.what());
    }
  }
  return Chunk::concat(formula.type, parts);
}

Chunk map_vectors(const Node& formula, const KernelInput& input) {
  std::vector<Chunk> operands(input.operands.size());
  const auto is_null_vector = [](const Chunk& values, std::size_t row) {
    return values.type().is_vector() && values.is_null(row_in(values, row));
  };
  return RowWriter(input, all_bits).fill([&](std::size_t row) -> std::optional<std::string> {
    std::optional<std::size_t> size;
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const Chunk& values = input[index];
      if (is_null_vector(values, row)) {
        return std::nullopt;
      }
      if (!values.type().is_vector()) {
        operands[index] = values.slice(row_in(values, row), 1);
        continue;
      }
      operands[index] = unpack_vector(values.type().element(), values.text(row_in(values, row)));
      if (size && size != operands[index].size()) {
        fail(ErrorKind::Evaluation, "the vectors have {} and {} elements", *size,
             operands[index].size());
      }
      size = operands[index].size();
    }
    return pack_vector(map_elements(formula, operands, size.value_or(0)));
  });
}

NodePtr bind_elementwise(Call& call) {
  Nodes elements;
  bool has_vector = false;
  for (const NodePtr& argument : call.arguments) {
    has_vector = has_vector || argument->type.is_vector();
    const Type type = argument->type.is_vector() ? argument->type.element() : argument->type;
    if (!type.is_number()) {
      return nullptr;
    }
    elements.push_back(std::make_shared<InputColumn>(type, call.place, elements.size()));
  }
  if (!has_vector) {
    return nullptr;
  }
  const NodePtr formula = call.forward(call.name, std::move(elements));
  return call.run(Type::vector_of(formula->type),
                  [formula](const KernelInput& input) { return map_vectors(*formula, input); });
}

/// For a function of a vector and some `indexes`.
void add_indexed(FunctionRegistry& registry, std::string_view name, std::size_t indexes,
                 const Binder& bind) {
  std::string usage = "vector";
  for (std::size_t index = 0; index < indexes; ++index) {
    usage += ", long";
  }
  registry.add_generic(name, usage, [=](Call& call) -> NodePtr {
    const bool fits = call.arguments.size() == 1 + indexes && call.type(0).is_vector() &&
                      widen_all(call.builder, std::span(call.arguments).subspan(1), Type::Long);
    return fits ? bind(call) : nullptr;
  });
}

} // namespace

void add_vector_functions(FunctionRegistry& registry) {
  add_indexed(registry, "len", 0,
              [](Call& call) { return run_on_vectors(call, Type::Long, sizes_of); });
  add_indexed(registry, ".length", 0, [](Call& call) {
    return convert(call.builder, run_on_vectors(call, Type::Long, sizes_of), Type::Int);
  });
  add_indexed(registry, "[]", 1,
              [](Call& call) { return run_on_vectors(call, call.type(0).element(), elements_at); });
  add_indexed(registry, "first", 0,
              [](Call& call) { return call.forward("[]", {call.arguments[0], call.constant(0)}); });
  add_indexed(registry, "last", 0, [](Call& call) {
    return run_on_vectors(call, call.type(0).element(), last_elements);
  });
  add_indexed(registry, ".subVector", 2,
              [](Call& call) { return run_on_vectors(call, call.type(0), sub_vectors); });
  registry.alias(".size", "len");
  registry.alias(".get", "[]");
  add_indexed(registry, "vec", 0, [](Call& call) { return call.arguments[0]; });
  registry.add_generic("vec", "values of one type", [](Call& call) {
    const auto type = call.arguments.empty() ? std::nullopt : unify(call.builder, call.arguments);
    return type && !type->is_vector() ? call.run(Type::vector_of(*type), vectors_of) : nullptr;
  });
  registry.alias("array", "vec");
  for (const std::string_view symbol : {"+", "-", "*", "/", "%"}) {
    registry.add_generic(symbol, "vectors of numbers", bind_elementwise);
  }
}

} // namespace tickgraph::formula
