#include "operators/formula/conditions.hpp"
#include "operators/formula/conversions.hpp"
#include "operators/formula/simd.hpp"

namespace tickgraph::formula {
namespace {

bool any_row(const Frame& frame, const Mask& rows) {
  return frame.first_of(rows.data()) < frame.count;
}

/// As `Node::test`, but it always writes `nulls`, and returns whether a needed row is null.
bool test_condition(const Node& condition, const Frame& frame, Mask& truths, Mask& nulls) {
  if (!condition.test(frame, truths.data(), nulls.data())) {
    std::fill_n(nulls.begin(), frame.words(), 0);
    return false;
  }
  const std::size_t first_null = frame.first_of(nulls.data());
  if (first_null < frame.count && !condition.traits.tolerates_null) {
    throw RowFailure{first_null, condition.place,
                     "this condition is null; write X == true to count null as false"};
  }
  return first_null < frame.count;
}

class Negation final : public Predicate {
public:
  Negation(Place at, Nodes operand) : Predicate(at, std::move(operand)) { form = Form::Not; }

  bool test(const Frame& frame, std::uint64_t* truths, std::uint64_t* nulls) const override {
    const bool has_nulls = arguments[0]->test(frame, truths, nulls);
    const std::size_t words = frame.words();
    for (std::size_t word = 0; word < words; ++word) {
      truths[word] = ~(truths[word] | (has_nulls ? nulls[word] : 0));
    }
    return has_nulls;
  }
};

class Connection final : public Predicate {
public:
  Connection(Connective connective, Nodes operands, Place at)
      : Predicate(at, std::move(operands)), is_and_(connective == Connective::And) {
    form = is_and_ ? Form::And : Form::Or;
  }

  bool test(const Frame& frame, std::uint64_t* truths, std::uint64_t* nulls) const override {
    const std::size_t words = frame.words();
    Mask open;
    Mask operand_truths;
    Mask operand_nulls;
    std::copy_n(frame.needed, words, open.begin());
    std::fill_n(nulls, words, 0);
    bool has_nulls = false;
    for (const NodePtr& operand : arguments) {
      has_nulls |= test_condition(*operand, frame.only(open), operand_truths, operand_nulls);
      for (std::size_t word = 0; word < words; ++word) {
        open[word] &= is_and_ ? operand_truths[word] | operand_nulls[word] : ~operand_truths[word];
        nulls[word] = (nulls[word] | operand_nulls[word]) & open[word];
      }
      if (!any_row(frame, open)) {
        break;
      }
    }
    for (std::size_t word = 0; word < words; ++word) {
      truths[word] = is_and_ ? open[word] & ~nulls[word] : ~open[word];
    }
    return has_nulls;
  }

private:
  bool is_and_;
};

class Choice final : public Node {
public:
  using Node::Node;

  const Chunk& evaluate(const Frame& frame, Chunk& scratch) const override {
    const std::size_t words = frame.words();
    Mask truths;
    Mask falsehoods;
    const bool has_nulls = test_condition(*arguments[0], frame, truths, falsehoods);
    for (std::size_t word = 0; word < words; ++word) {
      truths[word] &= frame.needed[word];
      falsehoods[word] = frame.needed[word] & ~truths[word] & ~falsehoods[word];
    }
    const bool any_true = any_row(frame, truths);
    const bool any_false = any_row(frame, falsehoods);
    if (any_true && any_false) {
      Chunk true_scratch;
      const Chunk& if_true = arguments[1]->evaluate(frame.only(truths), true_scratch);
      const Chunk& if_false = arguments[2]->evaluate(frame.only(falsehoods), scratch);
      scratch = select_rows(truths.data(), if_true, if_false, frame.count);
    } else if (any_true || any_false) {
      scratch =
          evaluate_rows(*arguments[any_true ? 1 : 2], frame.only(any_true ? truths : falsehoods));
    } else {
      scratch = Chunk::repeat(Value::null(type), frame.count);
    }
    if (has_nulls) {
      std::uint64_t* valid = scratch.mutable_validity();
      for (std::size_t word = 0; word < words; ++word) {
        valid[word] &= truths[word] | falsehoods[word];
      }
    }
    return scratch;
  }
};

Chunk select_entries(const std::uint64_t* chosen, const Chunk& if_set, const Chunk& if_clear,
                     std::size_t count) {
  const auto dictionary = std::make_shared<Dictionary>();
  Chunk result(if_set.type(), count, dictionary);
  const auto codes = result.mutable_cells<std::uint32_t>();
  std::array<std::uint32_t, 2> scalar_codes{};
  for (std::size_t row = 0; row < count; ++row) {
    const bool is_set = test_bit(chosen, row);
    const Chunk& side = is_set ? if_set : if_clear;
    std::uint32_t& code = scalar_codes[is_set ? 1 : 0];
    if (code == 0 || !is_scalar(side)) {
      code = dictionary->append(side.text(row_in(side, row)));
    }
    codes[row] = code;
  }
  return result;
}

} // namespace

Chunk select_rows(const std::uint64_t* chosen, const Chunk& if_set, const Chunk& if_clear,
                  std::size_t count) {
  Chunk result;
  if (if_set.dictionary() == if_clear.dictionary()) {
    result = Chunk(if_set.type(), count, if_set.dictionary());
    simd::select(chosen, if_set, if_clear, result);
  } else if (is_null_scalar(if_set) || is_null_scalar(if_clear)) {
    result = broadcast(is_null_scalar(if_set) ? if_clear : if_set, count);
  } else {
    result = select_entries(chosen, if_set, if_clear, count);
  }
  if (if_set.validity() != nullptr || if_clear.validity() != nullptr) {
    std::uint64_t* valid = result.mutable_validity();
    for (std::size_t word = 0; word < words_for(count); ++word) {
      valid[word] =
          (chosen[word] & valid_word(if_set, word)) | (~chosen[word] & valid_word(if_clear, word));
    }
  }
  return result;
}

NodePtr as_condition(Builder& builder, NodePtr node, std::string_view role) {
  if (!widens_to(*node, Type::Bool)) {
    builder.source().fail(ErrorKind::TypeMismatch, node->place,
                          "{} must be a bool, but this is {}; compare it with something", role,
                          node->type.name());
  }
  return convert(builder, std::move(node), Type::Bool);
}

NodePtr connect(Builder& builder, Connective connective, Nodes operands, Place place) {
  for (NodePtr& operand : operands) {
    operand = as_condition(builder, std::move(operand),
                           connective == Connective::And ? "a side of '&&'" : "a side of '||'");
  }
  return builder.finish(std::make_shared<Connection>(connective, std::move(operands), place));
}

NodePtr negate(Builder& builder, NodePtr operand, Place place) {
  return builder.finish(std::make_shared<Negation>(
      place, Nodes{as_condition(builder, std::move(operand), "the operand of '!'")}));
}

NodePtr choose(Builder& builder, NodePtr condition, NodePtr if_true, NodePtr if_false,
               Place place) {
  Nodes operands{as_condition(builder, std::move(condition), "the condition of '?:'"),
                 std::move(if_true), std::move(if_false)};
  const auto branches = std::span(operands).subspan(1);
  const auto type = unify(builder, branches);
  if (!type) {
    builder.source().fail(ErrorKind::TypeMismatch, place,
                          "the branches of '?:' are {} and {}, which have no common type",
                          branches[0]->type.name(), branches[1]->type.name());
  }
  return builder.finish(std::make_shared<Choice>(*type, place, std::move(operands)));
}

} // namespace tickgraph::formula
