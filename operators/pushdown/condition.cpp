#include "operators/pushdown/condition.hpp"

#include "operators/formula/parser.hpp"

#include <cmath>
#include <set>

namespace tickgraph {
namespace {

using formula::Form;
using formula::InputColumn;
using formula::Node;

/// Returns false if anything but columns and constants has a say in the node's value.
bool collect_slots(const Node& node, std::set<std::size_t>& slots) {
  if (const auto* column = dynamic_cast<const InputColumn*>(&node)) {
    slots.insert(column->slot());
    return !node.type.is_vector();
  }
  if (node.constant() != nullptr) {
    return true;
  }
  return node.form != Form::Host && !node.arguments.empty() &&
         std::ranges::all_of(node.arguments, [&](const formula::NodePtr& argument) {
           return collect_slots(*argument, slots);
         });
}

bool rises_with_column(const Node& node) {
  return node.form == Form::Widening || node.form == Form::Same
             ? node.constant() == nullptr && rises_with_column(*node.arguments[0])
             : dynamic_cast<const InputColumn*>(&node) != nullptr;
}

/// Calls `use` with a frame in which every input has these values.
template <class Use> auto with_frame(const Chunk& values, std::size_t inputs, const Use& use) {
  const std::vector<Chunk> columns(inputs, values);
  const FormulaInput input{.columns = columns, .keys = Keys::range(0, values.size())};
  formula::Mask needed;
  formula::set_first_rows(needed.data(), values.size());
  return use(formula::Frame{input, values.size(), needed.data()});
}

long double exact_number(const Value& value) {
  return value.type().is_floating() ? value.as_double() : static_cast<long double>(value.as_long());
}

} // namespace

bool is_below(const Value& left, const Value& right) {
  return left.type().is_coded() ? left.as_string() < right.as_string()
                                : exact_number(left) < exact_number(right);
}

bool is_ordinary(const Value& value) {
  return !value.is_null() && !(value.type().is_floating() && std::isnan(value.as_double()));
}

Condition Condition::of_filter(const std::string& text, const FormulaScope& scope) {
  const formula::Source source(text);
  formula::Builder builder(source, scope);
  const formula::NodePtr root = parse_filter(builder);
  return {root, true, builder.columns(), scope};
}

Condition::Condition(std::shared_ptr<const Node> node, bool null_is_false,
                     std::span<const std::size_t> columns, const FormulaScope& scope)
    : node_(std::move(node)), null_is_false_(null_is_false), input_count_(columns.size()) {
  while (node_->form == Form::Same) {
    node_ = node_->arguments[0];
  }
  std::set<std::size_t> slots;
  reads_only_values_ = collect_slots(*node_, slots);
  if (reads_only_values_ && slots.size() == 1) {
    column_ = columns[*slots.begin()];
    type_ = scope.columns[*column_].type;
  }
  const Form form = node_->constant() != nullptr ? Form::Other : node_->form;
  kind_ = form == Form::And   ? Kind::All
          : form == Form::Or  ? Kind::Any
          : form == Form::Not ? Kind::Not
                              : Kind::Atom;
  if (kind_ != Kind::Atom) {
    for (const formula::NodePtr& part : node_->arguments) {
      parts_.push_back({part, null_is_false && kind_ != Kind::Not && part->traits.tolerates_null,
                        columns, scope});
    }
  } else if (column_) {
    find_subject();
  }
}

void Condition::find_subject() {
  if (rises_with_column(*node_)) {
    subject_ = node_.get();
    return;
  }
  if (node_->form != Form::Order && node_->form != Form::Edges) {
    return;
  }
  std::vector<const Node*> variables;
  std::vector<Value> constants = node_->listed_values;
  for (const formula::NodePtr& argument : node_->arguments) {
    if (const Value* value = argument->constant()) {
      constants.push_back(*value);
    } else {
      variables.push_back(argument.get());
    }
  }
  if (variables.size() != 1 || !rises_with_column(*variables[0])) {
    return;
  }
  subject_ = variables[0];
  if (node_->form == Form::Edges) {
    std::ranges::copy_if(constants, std::back_inserter(edges_), is_ordinary);
    std::ranges::sort(edges_, is_below);
  }
}

bool Condition::compares() const {
  return subject_ != nullptr || std::ranges::any_of(parts_, &Condition::compares);
}

std::size_t Condition::edge_count() const {
  std::size_t count = kind_ == Kind::Atom ? std::max<std::size_t>(edges_.size(), 1) : 0;
  for (const Condition& part : parts_) {
    count += part.edge_count();
  }
  return count;
}

Verdict Condition::on_values(const Chunk& values) const try {
  std::size_t passed = 0;
  std::size_t unknown = 0;
  for (std::size_t first = 0; first < values.size(); first += block_rows) {
    const Chunk part = values.slice(first, std::min(block_rows, values.size() - first));
    with_frame(part, input_count_, [&](const formula::Frame& frame) {
      formula::Mask truths;
      formula::Mask nulls;
      const bool has_nulls = node_->test(frame, truths.data(), nulls.data()) && !null_is_false_;
      for (std::size_t word = 0; word < frame.words(); ++word) {
        passed += count_bits(truths[word] & frame.needed[word]);
        unknown += has_nulls ? count_bits(nulls[word] & frame.needed[word]) : 0;
      }
    });
  }
  return unknown > 0 || values.size() == 0 ? Verdict::Maybe
         : passed == 0                     ? Verdict::No
         : passed == values.size()         ? Verdict::Yes
                                           : Verdict::Maybe;
} catch (const std::runtime_error&) {
  // No row that the filter will see need have the value.
  return Verdict::Maybe;
}

Verdict Condition::within(const ValueBounds& bounds) const {
  if (kind_ == Kind::Not) {
    const Verdict inner = parts_[0].within(bounds);
    return inner == Verdict::Maybe ? inner : inner == Verdict::Yes ? Verdict::No : Verdict::Yes;
  }
  if (kind_ != Kind::Atom) {
    const Verdict decisive = kind_ == Kind::All ? Verdict::No : Verdict::Yes;
    Verdict whole = kind_ == Kind::All ? Verdict::Yes : Verdict::No;
    for (const Condition& part : parts_) {
      const Verdict verdict = part.within(bounds);
      if (verdict == decisive) {
        return verdict;
      }
      whole = verdict == Verdict::Maybe ? verdict : whole;
    }
    return whole;
  }
  if (!column_ || (!bounds.least.is_null() && !is_uniform_between(bounds.least, bounds.greatest))) {
    return Verdict::Maybe;
  }
  std::vector<Value> probes;
  if (!bounds.least.is_null()) {
    probes = {bounds.least, bounds.greatest};
  }
  if (bounds.may_have_null) {
    probes.emplace_back();
  }
  if (bounds.may_have_nan) {
    probes.emplace_back(std::nan(""));
  }
  return on_values(Chunk::of(type_, probes));
}

/// Whether it has one result for all values between these, if it has the same for both.
bool Condition::is_uniform_between(const Value& least, const Value& greatest) const {
  if (subject_ == nullptr) {
    // A formula can tell the two zeros apart, and bounds do not.
    return least == greatest && !type_.is_floating();
  }
  if (edges_.empty()) {
    return true;
  }
  const Chunk ends =
      with_frame(Chunk::of(type_, std::array{least, greatest}), input_count_,
                 [&](const formula::Frame& frame) { return evaluate_rows(*subject_, frame); });
  const auto next = std::ranges::lower_bound(edges_, ends.value(0), is_below);
  return next == edges_.end() || is_below(ends.value(1), *next) ||
         !is_below(ends.value(0), ends.value(1));
}

} // namespace tickgraph
