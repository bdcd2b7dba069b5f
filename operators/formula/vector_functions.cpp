#include "base/time_fields.hpp"
#include "operators/formula/conversions.hpp"
#include "operators/formula/rowwise.hpp"
#include "storage/cells.hpp"
#include "storage/packed_vector.hpp"

namespace tickgraph::formula {
namespace {

using std::int64_t;

/// The most nulls that `subVector` adds, so that a wrong index cannot exhaust memory.
constexpr int64_t most_padding = 1 << 20;

/// The elements of each row. A vector that repeats, as a parameter does, is unpacked once.
class Elements {
public:
  explicit Elements(const Chunk& vectors) : vectors_(vectors) {}

  const Chunk& operator()(std::size_t row) {
    const std::uint32_t code = vectors_.cells<std::uint32_t>()[row_in(vectors_, row)];
    if (code != code_) {
      elements_ = unpack_vector(vectors_.type().element(), (*vectors_.dictionary())[code]);
      code_ = code;
    }
    return elements_;
  }

private:
  const Chunk& vectors_;
  std::uint32_t code_ = ~std::uint32_t{0};
  Chunk elements_;
};

Chunk sizes_of(const KernelInput& input) {
  return each_row(
      input, [](std::string_view packed) { return static_cast<int64_t>(vector_size(packed)); });
}

Chunk elements_at(const KernelInput& input) {
  Elements elements(input[0]);
  const Reader<int64_t> indexes(input, 1);
  const auto gather = [&]<class T>(T) {
    return RowWriter(input, 0).fill([&](std::size_t row) -> std::optional<T> {
      const Chunk& all = elements(row);
      const auto index = static_cast<std::size_t>(indexes(row));
      if (index >= all.size() || all.is_null(index)) {
        return std::nullopt;
      }
      if constexpr (std::is_same_v<T, std::string_view>) {
        return all.text(index);
      } else {
        return all.cells<T>()[index];
      }
    });
  };
  return input.call.type.is_coded() ? gather(std::string_view())
                                    : visit_cell(input.call.type, gather);
}

/// The part of the range that lies outside the vector is null.
Chunk sub_vector(const Chunk& all, int64_t from, int64_t to) {
  const auto size = static_cast<int64_t>(all.size());
  const int64_t first = std::clamp<int64_t>(from, 0, size);
  const int64_t last = std::clamp<int64_t>(to, 0, size);
  if (to < from || WideInteger{to} - from - (last - first) > most_padding) {
    fail(ErrorKind::Evaluation, "{} to {} is not a range in or near a vector of size {}", from, to,
         size);
  }
  const int64_t before = from < 0 ? std::min<int64_t>(to, 0) - from : 0;
  const auto nulls = [&](int64_t count) {
    return Chunk::repeat(Value::null(all.type()), static_cast<std::size_t>(count));
  };
  const Chunk parts[] = {
      nulls(before),
      all.slice(static_cast<std::size_t>(first), static_cast<std::size_t>(last - first)),
      nulls(to - from - before - (last - first))};
  return Chunk::concat(all.type(), parts);
}

Chunk sub_vectors(const KernelInput& input) {
  Elements elements(input[0]);
  const Reader<int64_t> from(input, 1);
  const Reader<int64_t> to(input, 2);
  return RowWriter(input, 0).fill(
      [&](std::size_t row) { return pack_vector(sub_vector(elements(row), from(row), to(row))); });
}

Chunk vectors_of(const KernelInput& input) {
  std::vector<Chunk> parts;
  return RowWriter(input, all_bits).fill([&](std::size_t row) {
    parts.clear();
    for (const Operand& operand : input.operands) {
      parts.push_back(operand.values->slice(row_in(*operand.values, row), 1));
    }
    return pack_vector(Chunk::concat(input[0].type(), parts));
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
      operands[index] = Elements(values)(row);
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
  add_indexed(registry, "len", 0, [](Call& call) { return call.run(Type::Long, sizes_of); });
  add_indexed(registry, ".length", 0, [](Call& call) {
    return convert(call.builder, call.run(Type::Long, sizes_of), Type::Int);
  });
  add_indexed(registry, "[]", 1,
              [](Call& call) { return call.run(call.type(0).element(), elements_at); });
  add_indexed(registry, ".subVector", 2,
              [](Call& call) { return call.run(call.type(0), sub_vectors); });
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
