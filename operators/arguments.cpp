#include "operators/arguments.hpp"

#include "base/errors.hpp"
#include "base/json_text.hpp"

#include <algorithm>

namespace tickgraph {

Argument::Argument(const Strings& strings) : content_(List()) {
  for (const std::string& text : strings) {
    std::get<List>(content_).emplace_back(Value(text));
  }
}

namespace {

using Kind = Parameter::Kind;

std::string json_of(const Argument& argument) {
  if (const Value* value = argument.value()) {
    const bool bare = value->is_null() || value->type().is_integer() || value->type() == Type::Bool;
    return bare ? value->to_string() : json_string(value->to_string());
  }
  std::string items;
  if (const Argument::List* list = argument.list()) {
    for (const Argument& item : *list) {
      items += (items.empty() ? "" : ",") + json_of(item);
    }
    return "[" + items + "]";
  }
  for (const auto& [name, item] : *argument.named()) {
    items += (items.empty() ? "" : ",") + json_string(name) + ":" + json_of(item);
  }
  return "{" + items + "}";
}

bool is_absent(const Argument& argument) {
  return argument.value() != nullptr && argument.value()->is_null();
}

bool fits(Kind kind, const Argument& item) {
  if (kind == Kind::Calls) {
    return item.named() != nullptr && item.named()->size() == 1;
  }
  const Value* value = item.value();
  return value != nullptr && !value->is_null() &&
         (kind == Kind::Integer ? value->type().is_integer() : value->type() == Type::String);
}

std::string_view describe(Kind kind) {
  switch (kind) {
  case Kind::Text:
    return "a string";
  case Kind::Texts:
    return "a string or a list of strings";
  case Kind::Integer:
    return "a whole number";
  default:
    return R"(a list of aggregations such as {"sum": "Size"})";
  }
}

Argument bind(const Parameter& parameter, const Argument& given) {
  if (is_absent(given)) {
    if (!parameter.optional) {
      fail(ErrorKind::InvalidArgument, "the argument '{}' is missing", parameter.name);
    }
    return Argument::List();
  }
  const bool takes_list = parameter.kind == Kind::Texts || parameter.kind == Kind::Calls;
  const Argument::List items =
      takes_list && given.list() != nullptr ? *given.list() : Argument::List(1, given);
  for (const Argument& item : items) {
    if (!fits(parameter.kind, item)) {
      fail(ErrorKind::TypeMismatch, "the argument '{}' takes {}, not {}", parameter.name,
           describe(parameter.kind), json_of(item));
    }
  }
  return takes_list ? Argument(items) : given;
}

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  return first == std::string_view::npos
             ? ""
             : text.substr(first, text.find_last_not_of(" \t\n") + 1 - first);
}

} // namespace

Arguments::Arguments(std::span<const Parameter> parameters, const Argument& given) {
  std::vector<Argument> found(parameters.size());
  if (given.named() == nullptr) {
    found[0] = given;
  } else {
    for (const auto& [name, argument] : *given.named()) {
      const Parameter& parameter = find_by_name(parameters, name, "argument");
      found[static_cast<std::size_t>(&parameter - parameters.data())] = argument;
    }
  }
  for (const Parameter& parameter : parameters) {
    Argument argument = bind(parameter, found[bound_.size()]);
    bound_.emplace_back(parameter.name, std::move(argument));
  }
}

const Argument& Arguments::get(std::string_view name) const {
  return std::ranges::find(bound_, name, &Argument::Named::value_type::first)->second;
}

const std::string& Arguments::text(std::string_view name) const {
  return get(name).value()->as_string();
}

std::vector<std::string> Arguments::texts(std::string_view name) const {
  std::vector<std::string> texts;
  for (const Argument& item : *get(name).list()) {
    texts.push_back(item.value()->as_string());
  }
  return texts;
}

std::int64_t Arguments::integer(std::string_view name) const {
  return get(name).value()->as_long();
}

std::vector<Aggregation> Arguments::calls(std::string_view name) const {
  std::vector<Aggregation> calls;
  for (const Argument& item : *get(name).list()) {
    calls.push_back({item.named()->front().first, item.named()->front().second});
  }
  return calls;
}

std::string Arguments::to_json() const { return json_of(bound_); }

bool is_identifier(std::string_view name) {
  const auto is_letter = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80;
  };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_letter);
}

void check_column_name(std::string_view name) {
  if (!is_identifier(name)) {
    fail(ErrorKind::InvalidArgument,
         "'{}' cannot name a column: use letters, digits and _, and begin with a letter", name);
  }
}

ColumnPair ColumnPair::parse(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    return {std::string(trim(text)), std::string(trim(text))};
  }
  ColumnPair pair{std::string(trim(text.substr(0, equals))),
                  std::string(trim(text.substr(equals + 1)))};
  check_column_name(pair.result);
  return pair;
}

} // namespace tickgraph
