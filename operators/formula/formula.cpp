#include "operators/formula/formula.hpp"

#include "operators/formula/parser.hpp"
#include "operators/formula/per_code.hpp"

namespace tickgraph {

using namespace formula;

struct Formula::Compiled {
  Compiled(Builder& builder, std::string assigned, NodePtr value)
      : text(builder.source().text()), name(std::move(assigned)), columns(builder.columns()),
        reaches(builder.reaches()), uses(builder.uses()), root(once_per_code(std::move(value))) {}

  /// Calls `compute` with a frame of all the input's rows.
  template <class Compute> auto run(const FormulaInput& input, const Compute& compute) const {
    assert(input.keys.size() <= block_rows);
    Mask needed;
    set_first_rows(needed.data(), input.keys.size());
    try {
      return compute(Frame{input, input.keys.size(), needed.data()});
    } catch (const RowFailure& failure) {
      fail_first_row(input, failure);
    }
  }

  /// A node stops at its own first failure, but another node may fail on an earlier row.
  [[noreturn]] void fail_first_row(const FormulaInput& input, RowFailure first) const {
    while (first.row > 0) {
      Mask earlier{};
      set_first_rows(earlier.data(), first.row);
      try {
        evaluate_rows(*root, {input, input.keys.size(), earlier.data()});
        break;
      } catch (const RowFailure& failure) {
        first = failure;
      }
    }
    Source(text).fail(ErrorKind::Evaluation, first.place, "at row key {}: {}",
                      input.keys[first.row], first.what());
  }

  std::string text;
  std::string name;
  std::vector<std::size_t> columns;
  std::vector<Reach> reaches;
  FormulaUses uses;
  NodePtr root;
};

Formula Formula::column(const std::string& text, const FormulaScope& scope) {
  const Source source(text);
  Builder builder(source, scope);
  auto [name, value] = parse_column(builder);
  if (value->type.scalar() == Type::Null) {
    source.fail(ErrorKind::TypeMismatch, value->place,
                "a bare null gives the column no type; write NULL_INT, NULL_DOUBLE or another "
                "typed null, or a cast such as (String) null");
  }
  return Formula(std::make_shared<Compiled>(builder, std::move(name), std::move(value)));
}

Formula Formula::filter(const std::string& text, const FormulaScope& scope) {
  const Source source(text);
  Builder builder(source, scope);
  NodePtr condition = parse_filter(builder);
  return Formula(std::make_shared<Compiled>(builder, "", std::move(condition)));
}

const std::string& Formula::text() const { return compiled_->text; }

const std::string& Formula::name() const { return compiled_->name; }

Type Formula::type() const { return compiled_->root->type; }

const std::vector<std::size_t>& Formula::columns() const { return compiled_->columns; }

const std::vector<Reach>& Formula::reaches() const { return compiled_->reaches; }

const FormulaUses& Formula::uses() const { return compiled_->uses; }

bool Formula::is_alias() const {
  return dynamic_cast<const InputColumn*>(compiled_->root.get()) != nullptr &&
         columns().size() == 1;
}

Chunk Formula::evaluate(const FormulaInput& input) const {
  if (input.keys.size() == 0) {
    return Chunk::of(type(), {});
  }
  return compiled_->run(input,
                        [&](const Frame& frame) { return evaluate_rows(*compiled_->root, frame); });
}

void Formula::test(const FormulaInput& input, std::uint64_t* passed) const {
  if (input.keys.size() == 0) {
    return;
  }
  compiled_->run(input, [&](const Frame& frame) {
    Mask nulls;
    compiled_->root->test(frame, passed, nulls.data());
    passed[frame.words() - 1] &= frame.needed[frame.words() - 1];
  });
}

} // namespace tickgraph
