#include "operators/formula/conversions.hpp"

#include "operators/formula/checked.hpp"
#include "operators/formula/literals.hpp"
#include "operators/formula/rowwise.hpp"
#include "operators/formula/simd.hpp"
#include "operators/formula/text.hpp"
#include "storage/cells.hpp"

#include <utf8proc.h>

#include <cmath>

namespace tickgraph::formula {
namespace {

constexpr std::pair<std::string_view, Type> cast_types[] = {
    {"boolean", Type::Bool},        {"Boolean", Type::Bool},     {"byte", Type::Byte},
    {"short", Type::Short},         {"int", Type::Int},          {"long", Type::Long},
    {"float", Type::Float},         {"double", Type::Double},    {"char", Type::Char},
    {"String", Type::String},       {"Instant", Type::Instant},  {"LocalDate", Type::Date},
    {"LocalTime", Type::TimeOfDay}, {"Duration", Type::Duration}};

bool is_number_or_char(Type type) { return type.is_number() || type == Type::Char; }

/// The slow path, taken only when some cell, perhaps one that nobody wants, looked too large.
void find_misfit(const KernelInput& input, const Chunk& result) {
  const long double limit = std::ldexp(1.0L, static_cast<int>(8 * result.type().width() - 1));
  visit_cell(input[0].type(), [&]<class T>(T) {
    for_each_set_bit(input.wanted(result).data(), input.count, [&](std::size_t row) {
      const long double number = input[0].cells<T>()[row];
      if (std::isnan(number) || number <= -limit - 1 || number >= limit) {
        input.fail(row, fmt::format("{} does not fit in {}; use a wider type, or guard the cast "
                                    "with a condition",
                                    input[0].value(row).to_string(), result.type().name()));
      }
    });
  });
}

Chunk convert_numbers(const KernelInput& input) {
  Chunk result = input.allocate();
  if (simd::convert(input[0], result)) {
    find_misfit(input, result);
  }
  return result;
}

constexpr auto to_char = [](std::int32_t number) {
  if (!utf8proc_codepoint_valid(number)) {
    fail(ErrorKind::Evaluation, "{} is not a Unicode code point, so it cannot be a char", number);
  }
  return static_cast<char32_t>(number);
};

constexpr auto char_to_string = [](char32_t letter, std::string& buffer) -> std::string_view {
  append_code_point(buffer, letter);
  return buffer;
};

bool all_widen_to(std::span<const NodePtr> nodes, Type type) {
  return std::ranges::all_of(nodes, [&](const NodePtr& node) { return widens_to(*node, type); });
}

Value period_length(std::string_view text) {
  if (Period::parse(text).months != 0) {
    fail(ErrorKind::InvalidArgument,
         "months and years have no fixed length; add such a period to a date, or give days");
  }
  return Duration(checked_nanos(Int128{Period::parse(text).days} * nanos_per_day));
}

NodePtr convert_at(Builder& builder, NodePtr node, Type type, Place place) {
  if (node->type == type) {
    return node;
  }
  if (node->type == Type::Null) {
    return builder.constant(Value::null(type), place);
  }
  if (node->is_period) {
    const std::string& text = node->constant()->as_string();
    return builder.constant(builder.source().blame(place, [&] { return period_length(text); }),
                            place);
  }
  const auto run = [&](NodePtr from, Kernel kernel, Cost cost) {
    return builder.finish(
        make_kernel_node(type, place, {std::move(from)}, std::move(kernel), cost));
  };
  if (type == Type::String) {
    return run(node, &rowwise_kernel<decltype(char_to_string)>, Cost::High);
  }
  if (type == Type::Char) {
    return run(convert_at(builder, node, Type::Int, place), &rowwise_kernel<decltype(to_char)>,
               Cost::High);
  }
  NodePtr converted = run(node, convert_numbers, Cost::Slight);
  if (widens_to(*node, type) || node->type == Type::Bool) {
    converted->form = Form::Widening;
  }
  return converted;
}

} // namespace

bool widens_to(const Node& node, Type type) {
  if (node.type == type || node.type == Type::Null) {
    return true;
  }
  if (node.type == Type::Char) {
    return type == Type::String || (type.is_number() && type.scalar() >= Type::Int);
  }
  if (node.is_period) {
    return type == Type::Duration;
  }
  return node.type.is_number() && type.is_number() && node.type.scalar() < type.scalar();
}

std::optional<Type> common_type(std::span<const NodePtr> nodes) {
  std::vector<Type> candidates;
  for (const NodePtr& node : nodes) {
    // A period that meets other values is a length of time, not its text.
    const Type type = node->is_period ? Type::Duration : node->type;
    if (std::ranges::find(candidates, type) == candidates.end()) {
      candidates.push_back(type);
    }
  }
  candidates.emplace_back(Type::Int); // Where a char meets a byte or a short.
  for (const Type type : candidates) {
    if (all_widen_to(nodes, type)) {
      return type;
    }
  }
  return std::nullopt;
}

bool widen_all(Builder& builder, std::span<NodePtr> nodes, Type type) {
  if (!all_widen_to(nodes, type)) {
    return false;
  }
  for (NodePtr& node : nodes) {
    node = convert(builder, std::move(node), type);
  }
  return true;
}

std::optional<Type> unify(Builder& builder, std::span<NodePtr> nodes) {
  const auto type = common_type(nodes);
  return type && widen_all(builder, nodes, *type) ? type : std::nullopt;
}

NodePtr convert(Builder& builder, NodePtr node, Type type) {
  const Place place = node->place;
  return convert_at(builder, std::move(node), type, place);
}

NodePtr cast(Builder& builder, NodePtr node, Type type, Place place) {
  const Type from = node->type;
  if (!widens_to(*node, type) && !(is_number_or_char(from) && is_number_or_char(type))) {
    const std::string_view mend = type == Type::String ? "; use String.valueOf(X)"
                                  : from == Type::String
                                      ? "; use parseInt, parseDouble or their kin"
                                  : from == Type::Bool    ? "; write X ? 1 : 0"
                                  : type == Type::Bool    ? "; write X != 0"
                                  : from == Type::Instant ? "; use epochNanos or toLocalDate"
                                  : type == Type::Instant ? "; use epochNanosToInstant or toInstant"
                                                          : "";
    builder.source().fail(ErrorKind::TypeMismatch, place, "cannot cast {} to {}{}", from.name(),
                          type.name(), mend);
  }
  return convert_at(builder, std::move(node), type, place);
}

std::optional<Type> cast_type(std::string_view name) {
  for (const auto& [written, type] : cast_types) {
    if (written == name) {
      return type;
    }
  }
  return std::nullopt;
}

} // namespace tickgraph::formula
