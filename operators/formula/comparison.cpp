#include "operators/formula/conditions.hpp"
#include "operators/formula/conversions.hpp"
#include "operators/formula/dictionary_cache.hpp"
#include "operators/formula/literals.hpp"
#include "operators/formula/simd.hpp"

#include <atomic>
#include <cmath>

namespace tickgraph::formula {
namespace {

using simd::Relation;

template <class Left, class Right>
void compare_rows(Relation relation, std::size_t count, std::uint64_t* holds, const Left& left,
                  const Right& right) {
  std::fill_n(holds, words_for(count), 0);
  for (std::size_t row = 0; row < count; ++row) {
    const bool result = relation == Relation::Equal  ? left(row) == right(row)
                        : relation == Relation::Less ? left(row) < right(row)
                                                     : left(row) <= right(row);
    holds[row / 64] |= std::uint64_t{result} << (row % 64);
  }
}

auto texts_of(const Chunk& values) {
  return [&values, entries = values.dictionary()->entries()](std::size_t row) {
    return entries[values.cells<std::uint32_t>()[row_in(values, row)]];
  };
}

/// Of longs or doubles, both of which a long double holds exactly.
auto exact_numbers_of(const Chunk& values) {
  return [&values](std::size_t row) {
    const std::size_t at = row_in(values, row);
    return values.type() == Type::Long ? static_cast<long double>(values.cells<std::int64_t>()[at])
                                       : values.cells<double>()[at];
  };
}

/// Looks for one string in a distinct dictionary, reading each entry once as the dictionary grows.
class CodeSearch {
public:
  /// A code that no row has, if the string is absent.
  std::uint32_t find(const Dictionary& dictionary, std::string_view text) {
    const std::uint32_t size = dictionary.size();
    const std::uint32_t searched = searched_.load();
    if (searched < size && code_.load() == absent) {
      const std::string_view* entries = dictionary.entries();
      if (const auto* found = std::find(entries + searched, entries + size, text);
          found != entries + size) {
        code_.store(static_cast<std::uint32_t>(found - entries));
      }
      // Threads that race here at worst read some entries twice.
      searched_.store(size);
    }
    return code_.load();
  }

private:
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  std::atomic<std::uint32_t> searched_ = 0;
  std::atomic<std::uint32_t> code_ = absent;
};

class Comparison final : public Predicate {
public:
  Comparison(Relation relation, Nodes operands, Place at, Cost cost)
      : Predicate(at, std::move(operands), cost), relation_(relation) {
    form = relation == Relation::Equal ? Form::Edges : Form::Order;
  }

  bool test(const Frame& frame, std::uint64_t* truths, std::uint64_t* /*nulls*/) const override {
    Chunk left_scratch;
    Chunk right_scratch;
    const Chunk& left = arguments[0]->evaluate(frame, left_scratch);
    const Chunk& right = arguments[1]->evaluate(frame, right_scratch);
    const std::size_t count = std::max(left.size(), right.size());
    if (is_null_scalar(left) || is_null_scalar(right)) {
      std::fill_n(truths, words_for(count), 0);
    } else {
      compare_cells(left, right, count, truths);
    }
    if (left.validity() != nullptr || right.validity() != nullptr) {
      order_nulls(left, right, count, truths);
    }
    if (count < frame.count) {
      std::fill_n(truths, frame.words(), 0 - (truths[0] & 1));
    }
    return false;
  }

private:
  void compare_cells(const Chunk& left, const Chunk& right, std::size_t count,
                     std::uint64_t* holds) const {
    if (left.type() != right.type()) {
      return compare_rows(relation_, count, holds, exact_numbers_of(left), exact_numbers_of(right));
    }
    if (!left.type().is_coded()) {
      return simd::compare(relation_, left, right, holds);
    }
    if (relation_ == Relation::Equal && left.dictionary()->is_distinct()) {
      if (left.dictionary() == right.dictionary()) {
        return simd::compare(relation_, left, right, holds);
      }
      if (arguments[1]->constant() != nullptr) {
        Chunk code(Type::Int, 1);
        code.mutable_cells<std::uint32_t>()[0] =
            searches_.of(left.dictionary()).find(*left.dictionary(), right.text(0));
        return simd::compare(relation_, left, code, holds);
      }
    }
    compare_rows(relation_, count, holds, texts_of(left), texts_of(right));
  }

  /// Null equals null, and is below every value but NaN.
  void order_nulls(const Chunk& left, const Chunk& right, std::size_t count,
                   std::uint64_t* holds) const {
    Mask ordered;
    std::fill_n(ordered.begin(), words_for(count), relation_ == Relation::Equal ? 0 : all_bits);
    if (relation_ != Relation::Equal && left.validity() != nullptr && right.type().is_floating()) {
      simd::compare(Relation::Equal, right, right, ordered.data());
      if (is_scalar(right)) {
        std::fill_n(ordered.begin(), words_for(count), 0 - (ordered[0] & 1));
      }
    }
    const std::uint64_t nulls_tie = relation_ == Relation::Less ? 0 : all_bits;
    for (std::size_t word = 0; word < words_for(count); ++word) {
      const std::uint64_t has_left = valid_word(left, word);
      const std::uint64_t has_right = valid_word(right, word);
      holds[word] = (has_left & has_right & holds[word]) |
                    (~has_left & ((has_right & ordered[word]) | (~has_right & nulls_tie)));
    }
  }

  Relation relation_;
  mutable DictionaryCache<CodeSearch> searches_;
};

bool is_constant_below(const Node& node, double size) {
  const Value* value = node.constant();
  return value != nullptr && value->type().is_number() &&
         (value->is_null() || std::fabs(value->as_double()) < size);
}

/// The types in which two operands compare with no rounding that could change the answer.
std::pair<Type, Type> comparison_types(Relation relation, const Nodes& operands, Type common) {
  if (common == Type::Bool || common == Type::Byte || common == Type::Short) {
    return {Type::Int, Type::Int};
  }
  const bool integer_first = operands[0]->type.is_integer();
  const Node& integer = *operands[integer_first ? 0 : 1];
  const Node& floating = *operands[integer_first ? 1 : 0];
  if (!common.is_floating() || !integer.type.is_integer() || is_constant_below(integer, 0x1p24)) {
    return {common, common};
  }
  if (integer.type != Type::Long || relation == Relation::Equal ||
      is_constant_below(integer, 0x1p53) || is_constant_below(floating, 0x1p53)) {
    return {Type::Double, Type::Double};
  }
  return {integer_first ? Type::Long : Type::Double, integer_first ? Type::Double : Type::Long};
}

NodePtr adapt(Builder& builder, NodePtr node, Type other) {
  const Value* value = node->constant();
  if (value == nullptr || node->is_period) {
    return node;
  }
  const Value adapted =
      builder.source().blame(node->place, [&] { return adapt_to(other, *value); });
  return adapted.type() == node->type ? node : builder.constant(adapted, node->place);
}

Cost cost_of(Relation relation, const Node& right) {
  if (!right.type.is_coded() || (right.constant() != nullptr && right.constant()->is_null())) {
    return Cost::Slight;
  }
  return relation == Relation::Equal ? Cost::SlightIfDistinct : Cost::High;
}

} // namespace

NodePtr compare(Builder& builder, std::string_view symbol, NodePtr left, NodePtr right,
                Place place) {
  const Relation relation = symbol == "==" || symbol == "!=" ? Relation::Equal
                            : symbol.size() == 1             ? Relation::Less
                                                             : Relation::LessOrEqual;
  right = adapt(builder, std::move(right), left->type);
  left = adapt(builder, std::move(left), right->type);
  Nodes operands{left, right};
  const auto common = common_type(operands);
  if (!common || (common->is_vector() && relation != Relation::Equal)) {
    builder.source().fail(ErrorKind::TypeMismatch, place, "'{}' cannot compare {} with {}", symbol,
                          left->type.name(), right->type.name());
  }
  const auto [left_type, right_type] = comparison_types(relation, operands, *common);
  operands = {convert(builder, left, left_type), convert(builder, right, right_type)};
  if (symbol[0] == '>' || (relation == Relation::Equal && left->constant() != nullptr)) {
    std::swap(operands[0], operands[1]);
  }
  const Cost cost = cost_of(relation, *operands[1]);
  NodePtr node = builder.finish(std::make_shared<Comparison>(relation, operands, place, cost));
  return symbol == "!=" ? negate(builder, std::move(node), place) : node;
}

} // namespace tickgraph::formula
