#include "operators/arguments.hpp"

#include <atomic>

namespace tickgraph {
namespace {

using Kind = Parameter::Kind;

Argument names_of(const std::vector<Barrier>& barriers) {
  Strings names;
  for (const Barrier& barrier : barriers) {
    names.push_back(barrier.name());
  }
  return names;
}

} // namespace

Barrier::Barrier() {
  static std::atomic<std::uint64_t> count = 0;
  name_ = "#" + std::to_string(++count);
}

Expression Expression::with_serial() const {
  Expression copy = *this;
  copy.is_serial_ = true;
  return copy;
}

Expression Expression::with_declared_barriers(const std::vector<Barrier>& barriers) const {
  Expression copy = *this;
  copy.declared_.insert(copy.declared_.end(), barriers.begin(), barriers.end());
  return copy;
}

Expression Expression::with_respected_barriers(const std::vector<Barrier>& barriers) const {
  Expression copy = *this;
  copy.respected_.insert(copy.respected_.end(), barriers.begin(), barriers.end());
  return copy;
}

Argument Expressions::argument() const {
  Argument::List items;
  for (const Expression& item : *this) {
    if (item.is_serial() || !item.declared_barriers().empty() ||
        !item.respected_barriers().empty()) {
      items.emplace_back(
          Argument::Named{{"formula", Value(item.text())},
                          {"serial", Value(item.is_serial())},
                          {"declared_barriers", names_of(item.declared_barriers())},
                          {"respected_barriers", names_of(item.respected_barriers())}});
    } else {
      items.emplace_back(Value(item.text()));
    }
  }
  return items;
}

Expressions Arguments::expressions(std::string_view name) const {
  static const std::vector<Parameter> parameters = {{"formula", Kind::Text, false, {}, "filter"},
                                                    {"serial", Kind::Flag, true, false},
                                                    {"declared_barriers", Kind::Texts, true},
                                                    {"respected_barriers", Kind::Texts, true}};
  Expressions expressions;
  for (const Argument& item : *get(name).list()) {
    const Arguments parts(parameters, item);
    Expression expression(parts.text("formula"));
    for (const std::string& barrier : parts.texts("declared_barriers")) {
      expression = expression.with_declared_barriers(Barrier(barrier));
    }
    for (const std::string& barrier : parts.texts("respected_barriers")) {
      expression = expression.with_respected_barriers(Barrier(barrier));
    }
    expressions.push_back(parts.flag("serial") ? expression.with_serial() : expression);
  }
  return expressions;
}

} // namespace tickgraph
