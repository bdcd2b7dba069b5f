#include "operators/formula/checked.hpp"
#include "operators/formula/conversions.hpp"
#include "operators/formula/rowwise.hpp"
#include "operators/formula/simd.hpp"

#include <cmath>

namespace tickgraph::formula {
namespace {

using simd::Binary;

template <class T> bool overflows(Binary operation, T left, T right) {
  T result{};
  return operation == Binary::Add        ? __builtin_add_overflow(left, right, &result)
         : operation == Binary::Subtract ? __builtin_sub_overflow(left, right, &result)
                                         : __builtin_mul_overflow(left, right, &result);
}

std::string overflow_message(const KernelInput& input, Binary operation, std::size_t row) {
  const auto text = [&](const Chunk& side) { return side.value(row_in(side, row)).to_string(); };
  const char symbol = operation == Binary::Add ? '+' : operation == Binary::Subtract ? '-' : '*';
  const std::string sum = fmt::format("{} {} {}", text(input[0]), symbol, text(input[1]));
  if (!input[0].type().is_integer() || !input[1].type().is_integer()) {
    return fmt::format("{} overflows: {}", sum, time_out_of_range);
  }
  return fmt::format("{} overflows {}; cast an operand first, as in ({}) X", sum,
                     input.call.type.name(), input.call.type == Type::Int ? "long" : "double");
}

/// The slow path, taken only when the vector loop could not rule an overflow out.
template <class T>
void find_overflow(const KernelInput& input, Binary operation, const Mask& rows) {
  const Reader<T> left(input, 0);
  const Reader<T> right(input, 1);
  for_each_set_bit(rows.data(), input.count, [&](std::size_t row) {
    if (overflows(operation, left(row), right(row))) {
      input.fail(row, overflow_message(input, operation, row));
    }
  });
}

Kernel kernel_for(Binary operation) {
  return [operation](const KernelInput& input) {
    Chunk result = input.allocate();
    if (simd::apply(operation, input[0], input[1], result)) {
      const auto find =
          result.type() == Type::Int ? find_overflow<std::int32_t> : find_overflow<std::int64_t>;
      find(input, operation, input.wanted(result));
    }
    return result;
  };
}

template <class T> struct Remainder {
  T operator()(T dividend, T divisor) const {
    if constexpr (std::is_floating_point_v<T>) {
      return std::fmod(dividend, divisor);
    } else {
      if (divisor == 0) {
        fail(ErrorKind::Evaluation, "{} % 0 has no value; guard it, as in Y == 0 ? null : X % Y",
             T{dividend});
      }
      // The least integer over -1 would trap.
      return divisor == -1 ? 0 : dividend % divisor;
    }
  }
};

void add_number_operators(FunctionRegistry& registry) {
  const auto add = [&](std::string_view symbol, Binary operation, Type type) {
    registry.add(symbol, {type, type}, type, kernel_for(operation), Cost::Slight);
  };
  for (const Type type : {Type::Int, Type::Long, Type::Float, Type::Double}) {
    add("+", Binary::Add, type);
    add("-", Binary::Subtract, type);
    add("*", Binary::Multiply, type);
    if (type.is_floating()) {
      add("/", Binary::Divide, type);
    } else {
      add("&", Binary::And, type);
      add("|", Binary::Or, type);
      add("^", Binary::Xor, type);
      registry.add("/", {type, type}, [](Call& call) {
        return call.forward("/", {convert(call.builder, call.arguments[0], Type::Double),
                                  convert(call.builder, call.arguments[1], Type::Double)});
      });
    }
    // Only the negative zero negates both zeros.
    const Value zero = Value(type.is_floating() ? Value(-0.0) : Value(0)).to(type);
    registry.add("-", {type}, [zero](Call& call) {
      return call.forward("-", {call.constant(zero), call.arguments[0]});
    });
  }
  add_rowwise(registry, "%", Remainder<std::int32_t>());
  add_rowwise(registry, "%", Remainder<std::int64_t>());
  add_rowwise(registry, "%", Remainder<float>());
  add_rowwise(registry, "%", Remainder<double>());
  add_rowwise(registry, "&", [](bool left, bool right) { return left && right; });
  add_rowwise(registry, "|", [](bool left, bool right) { return left || right; });
  add_rowwise(registry, "^", [](bool left, bool right) { return left != right; });
}

void add_time_operators(FunctionRegistry& registry) {
  const auto add = [&](std::string_view symbol, Binary operation, Type left, Type right,
                       Type result) {
    registry.add(symbol, {left, right}, result, kernel_for(operation), Cost::Slight);
  };
  for (const Type length : {Type::Long, Type::Duration}) {
    add("+", Binary::Add, Type::Instant, length, Type::Instant);
    add("+", Binary::Add, length, Type::Instant, Type::Instant);
    add("-", Binary::Subtract, Type::Instant, length, Type::Instant);
  }
  add("-", Binary::Subtract, Type::Instant, Type::Instant, Type::Long);
  add("+", Binary::Add, Type::Duration, Type::Duration, Type::Duration);
  add("-", Binary::Subtract, Type::Duration, Type::Duration, Type::Duration);
  add("*", Binary::Multiply, Type::Duration, Type::Long, Type::Duration);
  add("*", Binary::Multiply, Type::Long, Type::Duration, Type::Duration);
  add_rowwise(registry, "/", [](Duration length, std::int64_t parts) {
    if (parts == 0) {
      fail(ErrorKind::Evaluation, "a duration cannot be divided by 0");
    }
    return Duration(checked_nanos(Int128{length.count()} / parts));
  });
  registry.add("-", {Type::Duration}, [](Call& call) {
    return call.forward("-", {call.constant(Duration(0)), call.arguments[0]});
  });
}

} // namespace

void add_arithmetic(FunctionRegistry& registry) {
  add_number_operators(registry);
  add_time_operators(registry);
}

} // namespace tickgraph::formula
