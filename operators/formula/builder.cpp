#include "operators/formula/builder.hpp"

#include "operators/formula/conversions.hpp"
#include "operators/formula/literals.hpp"
#include "operators/formula/per_code.hpp"

#include <cctype>

namespace tickgraph::formula {
namespace {

class Constant final : public Node {
public:
  Constant(Value value, Chunk scalar, Place at)
      : Node(value.type(), at), value_(std::move(value)), scalar_(std::move(scalar)) {}

  const Chunk& evaluate(const Frame& /*frame*/, Chunk& /*scratch*/) const override {
    return scalar_;
  }
  [[nodiscard]] const Value* constant() const override { return &value_; }

private:
  Value value_;
  Chunk scalar_;
};

/// None if it fails. That failure waits for a row, since no row may ever take this branch.
std::optional<Value> fold(const Node& node) {
  const FormulaInput nothing{};
  const std::uint64_t one_row = 1;
  try {
    return evaluate_rows(node, {nothing, 1, &one_row}).value(0);
  } catch (const RowFailure&) {
    return std::nullopt;
  }
}

Chunk keys_of(const KernelInput& input) {
  const Keys keys = input.frame.input.keys;
  Chunk result(Type::Long, keys.size());
  keys.copy_to(result.mutable_cells<RowKey>().data());
  return result;
}

} // namespace

const Field* Builder::find_column(std::string_view name) const {
  const auto found = std::ranges::find(scope_.columns, name, &Field::name);
  return found != scope_.columns.end() ? &*found : nullptr;
}

bool Builder::is_variable(std::string_view name) const {
  return find_column(name) != nullptr || scope_.params.contains(name);
}

NodePtr Builder::constant(const Value& value, Place place) {
  const Chunk scalar = Chunk::repeat(value, 1);
  return std::make_shared<Constant>(
      value, value.type() == Type::String ? strings_.recode(scalar) : scalar, place);
}

NodePtr Builder::period(std::string_view text, Place place) {
  source_.blame(place, [&] { return Period::parse(text); });
  NodePtr node = constant(text, place);
  node->is_period = true;
  return node;
}

NodePtr Builder::column(std::string_view name, Place place) {
  const Field* field = find_column(name);
  if (field == nullptr) {
    source_.fail(ErrorKind::UnknownName, place, "unknown column '{}'{}", name,
                 suggestion(name, column_names()));
  }
  return std::make_shared<InputColumn>(field->type, place, slot_of(*field, {}));
}

std::size_t Builder::slot_of(const Field& field, Reach reach) {
  const auto index = static_cast<std::size_t>(&field - scope_.columns.data());
  for (std::size_t slot = 0; slot < columns_.size(); ++slot) {
    if (columns_[slot] == index && reaches_[slot] == reach) {
      return slot;
    }
  }
  columns_.push_back(index);
  reaches_.push_back(reach);
  return columns_.size() - 1;
}

NodePtr Builder::variable(std::string_view name, Place place) {
  if (find_column(name) != nullptr) {
    return column(name, place);
  }
  for (const Params* values : {&scope_.params, &named_constants()}) {
    if (const auto found = values->find(name); found != values->end()) {
      return constant(found->second, place);
    }
  }
  if (name == "i" || name == "ii") {
    uses_.positions = true;
    const NodePtr positions = leaf(
        Type::Long, place, [](const KernelInput& input) { return input.frame.input.positions; });
    return convert(*this, positions, name == "i" ? Type::Int : Type::Long);
  }
  if (name == "k") {
    uses_.row_keys = true;
    return row_keys(place);
  }
  fail_unknown_variable(name, place);
}

NodePtr Builder::leaf(Type type, Place place, Kernel kernel) {
  NodePtr node = make_kernel_node(type, place, {}, std::move(kernel), Cost::Slight);
  node->traits.column = Node::many_inputs;
  return node;
}

NodePtr Builder::row_keys(Place place) { return leaf(Type::Long, place, keys_of); }

NodePtr Builder::call(std::string_view name, Nodes arguments, Place place) {
  Call call{*this, name, std::move(arguments), place};
  for (const FunctionRegistry::Overload& overload : functions_.find(name)) {
    if (NodePtr node = overload.bind(call)) {
      node->traits.tolerates_null = node->traits.tolerates_null || name.starts_with('.');
      return node;
    }
  }
  fail_call(call);
}

NodePtr Builder::finish(NodePtr node) {
  if (node->traits.depth > longest_chain) {
    source_.fail(ErrorKind::InvalidArgument, node->place,
                 "the formula chains more than {} operations; split it into several columns",
                 longest_chain);
  }
  if (node->traits.column == Node::many_inputs) {
    for (NodePtr& argument : node->arguments) {
      argument = once_per_code(std::move(argument));
    }
  } else if (node->traits.column == Node::no_column) {
    if (const auto value = fold(*node)) {
      NodePtr folded = constant(*value, node->place);
      folded->traits = node->traits;
      folded->traits.cost = Cost::Slight;
      return folded;
    }
  }
  return node;
}

std::vector<std::string> Builder::column_names() const {
  std::vector<std::string> names;
  for (const Field& field : scope_.columns) {
    names.push_back(field.name);
  }
  return names;
}

void Builder::fail_unknown_variable(std::string_view name, Place place) const {
  std::vector<std::string> names = column_names();
  for (const auto& [parameter, value] : scope_.params) {
    names.push_back(parameter);
  }
  const std::string nearest_variable = suggestion(name, names);
  for (const auto& [known, value] : named_constants()) {
    names.push_back(known);
  }
  // Constants are offered when one is near, but are too many to list as the choices.
  const std::string nearest = suggestion(name, names);
  source_.fail(ErrorKind::UnknownName, place, "unknown column or parameter '{}'{}", name,
               nearest.ends_with('?') ? nearest : nearest_variable);
}

void Builder::fail_call(const Call& call) const {
  const bool is_method = call.name.starts_with('.');
  const std::string_view name = call.name.substr(is_method ? 1 : 0);
  const auto overloads = functions_.find(call.name);
  if (overloads.empty()) {
    source_.fail(ErrorKind::UnknownName, call.place, "unknown {} '{}'{}",
                 is_method ? "method" : "function", name,
                 suggestion(name, functions_.names(is_method)));
  }
  const bool is_operator = std::isalpha(name[0]) == 0;
  std::string given;
  for (const NodePtr& argument : call.arguments) {
    given += given.empty() ? "" : is_operator ? " and " : ", ";
    given += argument->is_period ? "period" : argument->type.name();
  }
  if (is_operator) {
    source_.fail(ErrorKind::TypeMismatch, call.place, "'{}' does not apply to {}", name, given);
  }
  std::string taken;
  for (const FunctionRegistry::Overload& overload : overloads) {
    taken += fmt::format("{}({})", taken.empty() ? "" : " or ", overload.usage);
  }
  source_.fail(ErrorKind::TypeMismatch, call.place, "'{}' takes {}{}, not ({})", name, taken,
               is_method ? ", counting its receiver" : "", given);
}

} // namespace tickgraph::formula
