#include "tools/query/json.hpp"

#include "base/utf8.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <sstream>

namespace tickgraph {
namespace {

constexpr std::size_t deepest_nesting = 64;

/// Builds the tree from the parser's events, and learns their lines from the stream's position.
class TreeBuilder final : public nlohmann::json::json_sax_t {
public:
  explicit TreeBuilder(const std::string& text) : text_(text), stream_(text) {}

  Json build() {
    open_.emplace_back();
    nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json, /*strict=*/true,
                              /*ignore_comments=*/true);
    return std::move(open_[0].node.children[0]);
  }

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override {
    return std::in_range<std::int64_t>(value) ? add(static_cast<std::int64_t>(value))
                                              : number_float(0, std::to_string(value));
  }
  bool number_float(double value, const std::string& digits) override {
    if (digits.find_first_of(".eE") == std::string::npos) {
      here().refuse("{} is too large for a long", digits);
    }
    return add(value);
  }
  bool string(std::string& text) override { return add(std::move(text)); }
  bool binary(binary_t& /*bytes*/) override { return false; }

  bool start_object(std::size_t /*size*/) override { return open(Json::Kind::Object); }
  bool start_array(std::size_t /*size*/) override { return open(Json::Kind::Array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    member_ = here();
    member_->key = name;
    if (!open_.back().keys.insert(name).second) {
      member_->refuse("the key '{}' appears twice, first on line {}", name,
                      open_.back().node.find(name)->line);
    }
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // The message opens with the library's code for the error, and mostly with a position.
    const std::string_view message = error.what();
    const std::size_t end = std::min(message.find(" - "), message.find("overflow"));
    here().refuse("bad JSON: {}", end == std::string_view::npos ? message
                                  : message[end] == ' '         ? message.substr(end + 3)
                                                                : message.substr(end));
  }

private:
  struct Open {
    Json node;
    std::set<std::string> keys;
  };

  /// A value on the line of the last character read; one that ends a number is not counted.
  Json here() {
    const auto read = static_cast<std::size_t>(
        stream_.rdbuf()->pubseekoff(0, std::ios_base::cur, std::ios_base::in));
    for (; counted_ + 1 < read; ++counted_) {
      line_ += text_[counted_] == '\n' ? 1 : 0;
    }
    return {.line = line_};
  }

  Json next_node() { return std::exchange(member_, std::nullopt).value_or(here()); }

  bool add(Value value) {
    open_.back().node.children.emplace_back(next_node()).scalar = std::move(value);
    return true;
  }

  bool open(Json::Kind kind) {
    if (open_.size() > deepest_nesting) {
      here().refuse("values are nested more than {} deep", deepest_nesting);
    }
    open_.push_back({next_node(), {}});
    open_.back().node.kind = kind;
    return true;
  }

  bool close() {
    Json node = std::move(open_.back().node);
    open_.pop_back();
    open_.back().node.children.push_back(std::move(node));
    return true;
  }

  const std::string& text_;
  std::istringstream stream_;
  std::size_t counted_ = 0;
  std::size_t line_ = 1;
  std::vector<Open> open_;
  /// The member whose key has been read.
  std::optional<Json> member_;
};

} // namespace

Json Json::parse(const std::string& text) { return TreeBuilder(text).build(); }

void Json::rethrow(std::string_view context) const {
  const auto with = [&](const Error& error) {
    return context.empty() ? error : with_context(context, error);
  };
  try {
    throw;
  } catch (const LineError& error) {
    throw LineError(error.line, with(error));
  } catch (...) {
    throw LineError(line, with(current_error()));
  }
}

void Json::expect(bool fits, std::string_view wanted) const {
  if (!fits) {
    refuse("{} {}, not {}", key.empty() ? "expected" : fmt::format("'{}' must be", key), wanted,
           kind == Kind::Object            ? "an object"
           : kind == Kind::Array           ? "an array"
           : scalar.type() == Type::String ? '"' + scalar.as_string() + '"'
                                           : scalar.to_string());
  }
}

const std::string& Json::text() const {
  expect(scalar.type() == Type::String, "a string");
  return scalar.as_string();
}

char Json::character() const {
  expect(text().size() == 1, "one ASCII character");
  return text()[0];
}

bool Json::boolean() const {
  expect(scalar.type() == Type::Bool, "true or false");
  return scalar.as_bool();
}

std::int64_t Json::integer() const {
  expect(scalar.type() == Type::Long, "a whole number");
  return scalar.as_long();
}

std::vector<std::string> Json::texts() const {
  std::vector<std::string> texts;
  for (const Json& item : kind == Kind::Array ? std::span(children) : std::span(this, 1)) {
    texts.push_back(item.text());
  }
  return texts;
}

const std::vector<Json>& Json::items() const {
  expect(kind == Kind::Array, "an array");
  return children;
}

const std::vector<Json>& Json::members() const {
  expect(kind == Kind::Object, "an object");
  return children;
}

Value Json::value() const {
  expect(kind != Kind::Object, "a number, a string, true, false, null or an array of them");
  if (kind == Kind::Scalar) {
    return scalar;
  }
  std::vector<Value> values;
  Type element = Type::Null;
  for (const Json& item : children) {
    const Type type = values.emplace_back(item.value()).type();
    if (element == Type::Null || (element == Type::Long && type == Type::Double)) {
      element = type;
    }
  }
  return at("", [&] { return Value::vector(element, std::move(values)); });
}

Value Json::value_for(Type type) const {
  if (scalar.type() == Type::String && !type.is_vector()) {
    switch (type.scalar()) {
    case Type::Instant:
      return parse_instant(text());
    case Type::Date:
      return parse_date(text());
    case Type::TimeOfDay:
      return parse_time_of_day(text());
    case Type::Duration:
      return parse_duration(text());
    case Type::Char:
      if (const auto letter = only_code_point(text())) {
        return *letter;
      }
      refuse("'{}' is not one character", text());
    default:
      break;
    }
  }
  return value();
}

Argument Json::argument() const {
  if (kind == Kind::Scalar) {
    return scalar;
  }
  Argument::List list;
  Argument::Named named;
  for (const Json& child : children) {
    (kind == Kind::Array ? list.emplace_back() : named.emplace_back(child.key, Argument()).second) =
        child.argument();
  }
  return kind == Kind::Array ? Argument(std::move(list)) : Argument(std::move(named));
}

Type Json::named_type() const {
  return at("", [&] { return Type::parse(text()); });
}

Schema Json::schema() const {
  std::vector<Field> fields;
  fields.reserve(members().size());
  for (const Json& column : members()) {
    fields.push_back({column.key, column.named_type()});
  }
  return fields;
}

const Json* Json::find(std::string_view name) const {
  const auto found = std::ranges::find(members(), name, &Json::key);
  return found != children.end() ? &*found : nullptr;
}

const Json& Json::require(std::string_view name) const {
  const Json* member = find(name);
  if (member == nullptr) {
    refuse("'{}' is missing{}", name, key.empty() ? "" : fmt::format(" from '{}'", key));
  }
  return *member;
}

void Json::allow_only(const std::vector<std::string>& known) const {
  for (const Json& member : members()) {
    if (std::ranges::find(known, member.key) == known.end()) {
      member.refuse("unknown key '{}'{}", member.key, suggestion(member.key, known));
    }
  }
}

Json Json::keywords(const std::string& first) const {
  if (kind == Kind::Object) {
    return *this;
  }
  Json object{.kind = Kind::Object, .line = line, .key = key, .children = {*this}};
  object.children[0].key = first;
  return object;
}

} // namespace tickgraph
