#include "tests/simulation/picker.hpp"

#include <algorithm>

namespace tickgraph::harness {
namespace {

std::string letters_of(const std::string& name) {
  return name.substr(0, name.find_first_of("0123456789"));
}

} // namespace

bool is_any(const Field& /*field*/) { return true; }

bool is_scalar(const Field& field) { return !field.type.is_vector(); }

bool is_discrete(const Field& field) { return is_scalar(field) && !field.type.is_floating(); }

bool is_indexable(const Field& field) { return is_scalar(field) && field.name != "dh_row_set"; }

bool is_addable(const Field& field) {
  const std::string letters = letters_of(field.name);
  return (field.type == Type::Long || field.type == Type::Double) &&
         (letters == "Qty" || letters == "Price" || letters == "Total");
}

bool is_addable_integer(const Field& field) { return is_addable(field) && is_discrete(field); }

Strings Picker::all(const Fits& fits) const {
  Strings names;
  for (const Field& field : frame.schema) {
    if (fits(field)) {
      names.push_back(field.name);
    }
  }
  return names;
}

Strings Picker::some(const Fits& fits, std::size_t least, std::size_t most) {
  Strings rest = all(fits);
  if (rest.size() < least) {
    throw Unfit();
  }
  Strings picked;
  for (std::size_t count = least + random.below(std::min(most, rest.size()) - least + 1); count > 0;
       --count) {
    picked.push_back(random.pick(rest));
    std::erase(rest, picked.back());
  }
  return picked;
}

Type Picker::type_of(const std::string& column) const {
  return frame.schema[frame.schema.index_of(column)].type;
}

Value Picker::value_of(const std::string& column) {
  return frame.rows.empty()
             ? Value()
             : frame.rows[random.below(frame.rows.size())][frame.schema.index_of(column)];
}

std::string Picker::name_like(const std::string& column) {
  for (int number = 2;; ++number) {
    std::string name = letters_of(column) + std::to_string(number);
    if (std::ranges::find(taken_, name) == taken_.end()) {
      return taken_.emplace_back(std::move(name));
    }
  }
}

std::string Picker::name_of_sum(const std::string& column) {
  return letters_of(column) == "Total" ? name_of_any() : name_like("Total");
}

} // namespace tickgraph::harness
