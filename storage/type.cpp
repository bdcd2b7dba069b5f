#include "base/errors.hpp"
#include "base/limits.hpp"

#include <tickgraph/type.hpp>

#include <algorithm>
#include <array>
#include <unordered_set>

namespace tickgraph {
namespace {

constexpr std::array<std::string_view, Type::Duration + 1> scalar_names = {
    "null", "bool",   "byte",  "short",   "int",  "long", "float",   "double",
    "char", "string", "bytes", "instant", "date", "time", "duration"};

} // namespace

Type Type::vector_of(Type element) {
  if (element.depth_ == deepest_vector) {
    fail(ErrorKind::InvalidArgument, "vectors can lie at most {} deep in each other",
         deepest_vector);
  }
  return {element.scalar_, element.depth_ + 1};
}

Type Type::parse(std::string_view name) {
  std::size_t depth = 0;
  for (; name.ends_with("[]"); ++depth) {
    name.remove_suffix(2);
  }
  const auto known = std::span(scalar_names).subspan(1);
  const auto found = std::ranges::find(known, name);
  if (found == known.end()) {
    fail(ErrorKind::UnknownName, "unknown type '{}'{}", name,
         suggestion(name, std::vector<std::string>(known.begin(), known.end())));
  }
  Type type = static_cast<Scalar>(found - known.begin() + 1);
  for (; depth > 0; --depth) {
    type = vector_of(type);
  }
  return type;
}

std::string Type::name() const {
  return is_vector() ? element().name() + "[]" : std::string(scalar_names[scalar_]);
}

Schema::Schema(std::vector<Field> fields) : fields_(std::move(fields)) {
  check_column_count(fields_.size());
  std::unordered_set<std::string_view> seen;
  for (const Field& field : fields_) {
    if (field.name.empty()) {
      fail(ErrorKind::InvalidArgument, "column {} has no name", seen.size() + 1);
    }
    if (!seen.insert(field.name).second) {
      fail(ErrorKind::InvalidArgument, "two columns are named '{}'", field.name);
    }
    if (field.type.scalar() == Type::Null) {
      fail(ErrorKind::InvalidArgument, "column '{}' has no type", field.name);
    }
  }
}

std::vector<std::string> Schema::names() const {
  std::vector<std::string> names;
  names.reserve(size());
  for (const Field& field : fields_) {
    names.push_back(field.name);
  }
  return names;
}

std::optional<std::size_t> Schema::find(std::string_view name) const {
  // Long lists of names mostly come in the table's order, so a search starts where the last ended.
  thread_local std::size_t last_found = 0;
  const auto start = fields_.begin() + static_cast<std::ptrdiff_t>(std::min(last_found, size()));
  for (const auto& [first, end] :
       {std::pair(start, fields_.end()), std::pair(fields_.begin(), start)}) {
    if (const auto found = std::ranges::find(first, end, name, &Field::name); found != end) {
      return last_found = static_cast<std::size_t>(found - fields_.begin());
    }
  }
  return std::nullopt;
}

std::size_t Schema::index_of(std::string_view name) const {
  if (const auto index = find(name)) {
    return *index;
  }
  fail(ErrorKind::UnknownName, "unknown column '{}'{}", name, suggestion(name, names()));
}

std::vector<std::size_t> Schema::indexes_of(const std::vector<std::string>& names) const {
  std::vector<std::size_t> indexes(names.size());
  std::ranges::transform(names, indexes.begin(),
                         [this](const auto& name) { return index_of(name); });
  return indexes;
}

std::vector<Field> Schema::fields_at(const std::vector<std::size_t>& indexes) const {
  std::vector<Field> fields(indexes.size());
  std::ranges::transform(indexes, fields.begin(), [this](auto index) { return fields_[index]; });
  return fields;
}

} // namespace tickgraph
