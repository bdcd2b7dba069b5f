#include "tools/query/params.hpp"

#include <algorithm>
#include <cctype>

namespace tickgraph {
namespace {

/// Reads `text` as a value of the same kind as the file's, so that "007" can stay a string.
Value override_of(const Value& in_file, const std::string& text) {
  const Type type = in_file.type();
  if (type == Type::String) {
    return text;
  }
  Value value;
  try {
    value = Json::parse(text).value();
  } catch (const LineError&) {
    fail(ErrorKind::TypeMismatch, "'{}' is not a {}, as the value in the query file is", text,
         type.is_number() ? "number" : type.name());
  }
  const bool is_wider = type.scalar() == Type::Long && value.type().scalar() == Type::Double &&
                        type.is_vector() == value.type().is_vector();
  return is_wider || type.scalar() == Type::Null ? value : value.to(type);
}

bool is_word_part(unsigned char letter) {
  return letter == '_' || letter == '$' || (std::ispunct(letter) == 0 && std::isspace(letter) == 0);
}

} // namespace

Params params_of(const Json* in_file, const Assignments& overrides) {
  Params params;
  std::vector<std::string> names;
  for (const Json& param : members_of(in_file)) {
    params[names.emplace_back(param.key)] = param.value();
  }
  for (const auto& [name, text] : overrides) {
    if (!params.contains(name)) {
      fail(ErrorKind::UnknownName, "the query has no parameter '{}'{}", name,
           suggestion(name, names));
    }
    try {
      params[name] = override_of(in_file->require(name).value(), text);
    } catch (const Error& error) {
      throw with_context(fmt::format("parameter '{}'", name), error);
    }
  }
  return params;
}

Params params_named_in(const Json& json, const Params& params) {
  Params named;
  for (const Json& child : json.children) {
    named.merge(params_named_in(child, params));
  }
  const std::string_view text =
      json.scalar.type() == Type::String ? json.text() : std::string_view();
  for (auto begin = text.begin(); begin != text.end();) {
    const auto end = std::find_if_not(begin, text.end(), is_word_part);
    if (const auto found = params.find(std::string_view(begin, end)); found != params.end()) {
      named.insert(*found);
    }
    begin = std::find_if(end, text.end(), is_word_part);
  }
  return named;
}

} // namespace tickgraph
