#include "tests/fuzz/mutations.hpp"

#include <nlohmann/json.hpp>

#include <sstream>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace tickgraph::fuzz {
namespace {

using Json = nlohmann::ordered_json;

template <class Items> auto& any_of(Items& items, Random& random) {
  return items[random() % items.size()];
}

std::string_view any_word(std::string_view text, Random& random) {
  constexpr std::string_view separators = " ()[],.?:";
  const std::size_t begin = text.find_last_of(separators, random() % (text.size() + 1)) + 1;
  return text.substr(begin, text.find_first_of(separators, begin) - begin);
}

Json parse_lines(const std::string& text) {
  Json lines = Json::array();
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(Json::parse(line));
  }
  return lines;
}

std::string dump_lines(const Json& lines) {
  std::string text;
  for (const Json& line : lines) {
    text += line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  }
  return text;
}

struct Place {
  Json* value;
  /// The keys of the value, and of the object or array that has it. An item's key is empty.
  std::string key;
  std::string outer_key;
};

/// The root comes first.
std::vector<Place> places_in(Json& root) {
  std::vector<Place> places = {{&root, "", ""}};
  for (std::size_t index = 0; index < places.size(); ++index) {
    const Place outer = places[index];
    for (auto item = outer.value->begin();
         outer.value->is_structured() && item != outer.value->end(); ++item) {
      places.push_back({&*item, outer.value->is_object() ? item.key() : "", outer.key});
    }
  }
  return places;
}

/// Near a power of two, of either sign.
std::int64_t any_number(Random& random) {
  const std::uint64_t size = (std::uint64_t{1} << random() % 64) - random() % 2;
  return static_cast<std::int64_t>(random() % 4 == 0 ? -size : size);
}

void mutate_value(Json& value, Random& random) {
  if (value.is_structured() && !value.empty()) {
    const auto item = std::next(value.begin(), random() % value.size());
    Json copy = *item;
    if (random() % 2 == 0) {
      value.erase(item);
    } else if (value.is_array()) {
      value.insert(item, 1 << random() % 6, copy);
    } else {
      value[mutate_bytes(item.key(), random)] = std::move(copy);
    }
  } else if (random() % 8 == 0) {
    static const Json odd = Json::parse(R"([null, true, false, 0, 0.5, 1e308, "", [], {}])");
    value = any_of(odd, random);
  } else if (value.is_string()) {
    value = mutate_bytes(value, random);
  } else {
    value = value.is_boolean() ? Json(value == false) : Json(any_number(random));
  }
}

} // namespace

std::string mutate_bytes(std::string text, Random& /*random*/) {
  constexpr std::size_t most_growth = 64;
  const std::size_t size = text.size();
  text.resize(size + most_growth);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  return text;
}

std::string cross_formulas(const std::string& text, const std::string& other, Random& random) {
  const std::string_view word = any_word(text, random);
  return std::string(text).replace(word.data() - text.data(), word.size(),
                                   random() % 2 == 0 ? "(" + other + ")"
                                                     : std::string(any_word(other, random)));
}

std::string mutate_json(std::string text, Random& random) {
  if (random() % 8 == 0) {
    return mutate_bytes(std::move(text), random);
  }
  Json lines = parse_lines(text);
  std::vector<Place> places = places_in(lines);
  mutate_value(*any_of(places, random).value, random);
  return dump_lines(lines);
}

std::string cross_json(const std::string& text, const std::string& other, Random& random) {
  Json lines = parse_lines(text);
  Json other_lines = parse_lines(other);
  std::vector<Place> gifts = places_in(other_lines);
  const Place& gift = any_of(gifts, random);
  std::vector<Place> places = places_in(lines);
  std::shuffle(places.begin(), places.end(), random);
  const auto like = std::ranges::find_if(places, [&](const Place& place) {
    return place.key == gift.outer_key &&
           (gift.key.empty() ? place.value->is_array() : place.value->is_object());
  });
  if (like == places.end()) {
    *places[0].value = *gift.value;
  } else if (Json& outer = *like->value; outer.is_array()) {
    outer.insert(outer.begin() + random() % (outer.size() + 1), *gift.value);
  } else {
    outer[gift.key] = *gift.value;
  }
  return dump_lines(lines);
}

} // namespace tickgraph::fuzz
