#include "operators/arguments.hpp"

#include "base/errors.hpp"
#include "base/json_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tickgraph {

Argument::Argument(const std::vector<Call>& calls) : content_(List()) {
  for (const Call& call : calls) {
    std::get<List>(content_).emplace_back(Named{{call.name, call.arguments}});
  }
}

Argument::Argument(const Strings& strings) : content_(List()) {
  for (const std::string& text : strings) {
    std::get<List>(content_).emplace_back(Value(text));
  }
}

namespace {

using Kind = Parameter::Kind;

std::string json_of(const Argument& argument) {
  if (argument.table() != nullptr) {
    return R"("a table")";
  }
  if (const Value* value = argument.value()) {
    const Type type = value->type();
    const bool bare = value->is_null() || type == Type::Bool ||
                      (type.is_number() && std::isfinite(value->as_double()));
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

bool takes_tables(Kind kind) { return kind == Kind::Table || kind == Kind::Tables; }

bool fits(Kind kind, const Argument& item) {
  const Value* value = item.value();
  const Type type = value != nullptr && !value->is_null() ? value->type() : Type::Null;
  switch (kind) {
  case Kind::Text:
  case Kind::Texts:
    return type == Type::String;
  case Kind::Integer:
    return type.is_integer();
  case Kind::Number:
    return type.is_number();
  case Kind::Flag:
    return type == Type::Bool;
  case Kind::Duration:
    return type == Type::Duration || type == Type::String || type.is_integer();
  case Kind::Scalar:
    return value != nullptr;
  case Kind::Named:
    return item.named() != nullptr;
  case Kind::Expressions:
    return type == Type::String || item.named() != nullptr;
  case Kind::Calls:
    return item.named() != nullptr && item.named()->size() == 1;
  default:
    return item.table() != nullptr;
  }
}

std::string_view describe(Kind kind) {
  constexpr std::array descriptions{
      "a string",
      "a string or a list of strings",
      "a whole number",
      "a number",
      "true or false",
      R"(a duration such as "5s")",
      "one value",
      "named arguments",
      "a list of calls, each like {name: arguments}",
      "a table",
      "a list of tables",
      "a string or a list of strings",
  };
  return descriptions.at(static_cast<std::size_t>(kind));
}

Value duration_of(const Value& value) {
  return value.type() == Type::String ? parse_duration(value.as_string())
                                      : Duration(value.as_long());
}

/// The argument for each parameter, which is null where none is given.
std::vector<Argument> by_position(std::span<const Parameter> parameters, const Argument& given) {
  std::vector<Argument> found(parameters.size());
  if (given.named() != nullptr) {
    for (const auto& [name, argument] : *given.named()) {
      const auto aliased = std::ranges::find(parameters, name, &Parameter::alias);
      const Parameter& parameter = aliased != parameters.end() && !name.empty()
                                       ? *aliased
                                       : find_by_name(parameters, name, "argument");
      Argument& place = found[static_cast<std::size_t>(&parameter - parameters.data())];
      if (!is_absent(place)) {
        fail(ErrorKind::InvalidArgument, "the argument '{}' is given twice", parameter.name);
      }
      place = argument;
    }
  } else if (!found.empty()) {
    found[0] = given;
  } else if (!is_absent(given) && (given.list() == nullptr || !given.list()->empty())) {
    fail(ErrorKind::InvalidArgument, "it takes no arguments, so write {{}} and not {}",
         json_of(given));
  }
  return found;
}

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  return first == std::string_view::npos
             ? ""
             : text.substr(first, text.find_last_not_of(" \t\n") + 1 - first);
}

} // namespace

Arguments::Arguments(std::span<const Parameter> parameters, const Argument& given) {
  const std::vector<Argument> found = by_position(parameters, given);
  for (const Parameter& parameter : parameters) {
    Argument argument = bind(parameter, found[bound_.size()]);
    bound_.emplace_back(parameter.name, std::move(argument));
  }
}

Argument Arguments::bind(const Parameter& parameter, const Argument& given) {
  const Kind kind = parameter.kind;
  const bool takes_list = kind == Kind::Texts || kind == Kind::Calls || kind == Kind::Tables ||
                          kind == Kind::Expressions;
  if (is_absent(given)) {
    if (!parameter.optional) {
      fail(ErrorKind::InvalidArgument, "the argument '{}' is missing", parameter.name);
    }
    return takes_list ? Argument(Argument::List()) : Argument(parameter.fallback);
  }
  Argument::List items =
      takes_list && given.list() != nullptr ? *given.list() : Argument::List(1, given);
  for (Argument& item : items) {
    if (!fits(kind, item)) {
      fail(ErrorKind::TypeMismatch, "the argument '{}' takes {}, not {}", parameter.name,
           describe(kind), json_of(item));
    }
    if (kind == Kind::Duration) {
      item = duration_of(*item.value());
    } else if (takes_tables(kind)) {
      tables_.push_back(*item.table());
      item = Value(static_cast<std::int64_t>(tables_.size()));
    }
  }
  return takes_list ? Argument(items) : items[0];
}

bool Arguments::has(std::string_view name) const { return !is_absent(get(name)); }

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

std::size_t Arguments::choice(std::string_view name, const std::vector<std::string>& words) const {
  std::string word = text(name);
  std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    fail(ErrorKind::InvalidArgument, "the argument '{}' cannot be '{}'{}", name, text(name),
         suggestion(word, words));
  }
  return static_cast<std::size_t>(found - words.begin());
}

std::vector<Call> Arguments::calls(std::string_view name) const {
  std::vector<Call> calls;
  for (const Argument& item : *get(name).list()) {
    calls.push_back({item.named()->front().first, item.named()->front().second});
  }
  return calls;
}

std::string Arguments::to_json() const { return json_of(bound_); }

Argument replace_table_names(std::span<const Parameter> parameters, const Argument& given,
                             const std::function<Argument(const std::string&)>& replace) {
  const auto replace_name = [&](const Argument& item) {
    return fits(Kind::Text, item) ? replace(item.value()->as_string()) : item;
  };
  Argument::Named result;
  for (Argument& argument : by_position(parameters, given)) {
    const Parameter& parameter = parameters[result.size()];
    if (takes_tables(parameter.kind) && argument.list() != nullptr) {
      Argument::List items = *argument.list();
      std::ranges::transform(items, items.begin(), replace_name);
      argument = std::move(items);
    } else if (takes_tables(parameter.kind)) {
      argument = replace_name(argument);
    }
    result.emplace_back(parameter.name, std::move(argument));
  }
  return result;
}

ColumnPair ColumnPair::split(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    return {std::string(trim(text)), std::string(trim(text))};
  }
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

ColumnPair ColumnPair::parse(std::string_view text) {
  ColumnPair pair = split(text);
  if (pair.result != pair.source) {
    check_column_name(pair.result);
  }
  return pair;
}

} // namespace tickgraph
