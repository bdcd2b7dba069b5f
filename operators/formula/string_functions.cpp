#include "operators/formula/builder.hpp"
#include "operators/formula/rowwise.hpp"
#include "operators/formula/text.hpp"

#include <charconv>
#include <cmath>

namespace tickgraph::formula {
namespace {

using std::int32_t;
using std::int64_t;
using std::optional;
using std::string;
using std::string_view;

constexpr std::size_t npos = string_view::npos;

int32_t length_of(string_view text) { return static_cast<int32_t>(count_code_points(text)); }

/// `index` may be the length.
std::size_t offset_at(string_view text, int64_t index) {
  return index < 0 ? npos : offset_of_code_point(text, static_cast<std::size_t>(index));
}

[[noreturn]] void fail_offset(string_view text, int64_t index) {
  fail(ErrorKind::Evaluation, "offset {} is outside '{}', whose length is {}", index, text,
       length_of(text));
}

std::size_t checked_offset(string_view text, int64_t index) {
  const std::size_t offset = offset_at(text, index);
  if (offset == npos) {
    fail_offset(text, index);
  }
  return offset;
}

int32_t index_at(string_view text, std::size_t offset) {
  return offset == npos ? -1 : length_of(text.substr(0, offset));
}

string_view trim(string_view text) {
  const auto is_blank = [](char letter) { return static_cast<unsigned char>(letter) <= ' '; };
  while (!text.empty() && is_blank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

string_view replace(string_view text, string_view target, string_view replacement, string& result) {
  if (target.empty()) {
    for (result = replacement; !text.empty(); append_within_limit(result, replacement)) {
      append_code_point(result, take_code_point(text));
    }
    return result;
  }
  for (std::size_t at = 0; (at = text.find(target)) != npos;
       text.remove_prefix(at + target.size())) {
    append_within_limit(result.append(text.substr(0, at)), replacement);
  }
  return result.append(text);
}

/// As Java writes it: plain from 0.001 up to ten million, and otherwise like `1.0E-4`.
template <class T> void append_floating(string& text, T number) {
  if (!std::isfinite(number)) {
    text += Value(number).to_string();
    return;
  }
  const bool plain = number == 0 || (std::fabs(number) >= T(1e-3) && std::fabs(number) < T(1e7));
  std::array<char, 32> room{};
  const string_view written(
      room.begin(), std::to_chars(room.begin(), room.end(), number,
                                  plain ? std::chars_format::fixed : std::chars_format::scientific)
                        .ptr);
  const string_view digits = written.substr(0, written.find('e'));
  text.append(digits).append(digits.find('.') == npos ? ".0" : "");
  if (!plain) {
    const string_view exponent = written.substr(digits.size() + 1);
    text.append(exponent[0] == '-' ? "E-" : "E")
        .append(exponent.substr(exponent.find_first_not_of("+-0")));
  }
}

template <class T> struct NumberText {
  string_view operator()(optional<T> number, string& text) const {
    if (!number) {
      return "null";
    }
    if constexpr (std::is_floating_point_v<T>) {
      append_floating(text, *number);
    } else {
      text.resize(std::numeric_limits<T>::digits10 + 2);
      return {text.data(), std::to_chars(text.data(), text.data() + text.size(), *number).ptr};
    }
    return text;
  }
};

template <bool spell_null> Chunk text_of(const KernelInput& input) {
  return RowWriter(input, spell_null ? all_bits : 0).fill([&](std::size_t row) {
    return input[0].value(row).to_string();
  });
}

template <class T> struct ParseNumber {
  T operator()(string_view text) const {
    string_view digits = std::is_floating_point_v<T> ? trim(text) : text;
    digits.remove_prefix(digits.starts_with('+') && !digits.starts_with("+-") ? 1 : 0);
    T number{};
    const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), number);
    if (problem != std::errc() || end != digits.end()) {
      fail(ErrorKind::Evaluation, "'{}' is not a number that fits in {}", text,
           CellOf<T>::type.name());
    }
    return number;
  }
};

/// Skips the start that they share, as far as that is ASCII and so cannot end inside a letter.
void skip_same_start(string_view& left, string_view& right) {
  const auto same = static_cast<std::size_t>(
      std::ranges::mismatch(left, right,
                            [](unsigned char a, unsigned char b) { return a == b && a < 0x80; })
          .in1 -
      left.begin());
  left.remove_prefix(same);
  right.remove_prefix(same);
}

bool equal_ignoring_case(string_view left, string_view right) {
  skip_same_start(left, right);
  while (!left.empty() && !right.empty()) {
    if (change_case(take_code_point(left), LetterCase::Folded) !=
        change_case(take_code_point(right), LetterCase::Folded)) {
      return false;
    }
  }
  return left.empty() && right.empty();
}

/// The difference of the first code points that differ, or else of the lengths.
int32_t compare_to(string_view left, string_view right) {
  skip_same_start(left, right);
  while (!left.empty() && !right.empty()) {
    if (const auto difference =
            static_cast<int32_t>(take_code_point(left) - take_code_point(right))) {
      return difference;
    }
  }
  return length_of(left) - length_of(right);
}

constexpr auto concatenate = [](optional<string_view> left, optional<string_view> right,
                                string& result) -> string_view {
  return result.append(left.value_or("null")).append(right.value_or("null"));
};

void add_searches(FunctionRegistry& registry) {
  add_rowwise(registry, ".contains",
              [](string_view text, string_view part) { return text.find(part) != npos; });
  add_rowwise(registry, ".startsWith",
              [](string_view text, string_view part) { return text.starts_with(part); });
  add_rowwise(registry, ".endsWith",
              [](string_view text, string_view part) { return text.ends_with(part); });
  add_rowwise(registry, ".indexOf",
              [](string_view text, string_view part) { return index_at(text, text.find(part)); });
  add_rowwise(registry, ".indexOf", [](string_view text, string_view part, int64_t from) {
    const std::size_t start = std::min(offset_at(text, std::max<int64_t>(from, 0)), text.size());
    return index_at(text, text.find(part, start));
  });
  add_rowwise(registry, ".lastIndexOf",
              [](string_view text, string_view part) { return index_at(text, text.rfind(part)); });
  add_rowwise(registry, ".equals",
              [](string_view text, optional<string_view> other) { return text == other; });
  add_rowwise(registry, ".equalsIgnoreCase", [](string_view text, optional<string_view> other) {
    return other && equal_ignoring_case(text, *other);
  });
  add_rowwise(registry, ".compareTo",
              [](string_view text, string_view other) { return compare_to(text, other); });
}

void add_parts(FunctionRegistry& registry) {
  add_rowwise(registry, ".length", [](string_view text) { return length_of(text); });
  add_rowwise(registry, ".isEmpty", [](string_view text) { return text.empty(); });
  add_rowwise(registry, ".isBlank", [](string_view text) { return trim(text).empty(); });
  add_rowwise(registry, ".charAt", [](string_view text, int64_t index) {
    string_view rest = text.substr(checked_offset(text, index));
    if (rest.empty()) {
      fail_offset(text, index);
    }
    return take_code_point(rest);
  });
  add_rowwise(registry, ".substring", [](string_view text, int64_t begin) {
    return text.substr(checked_offset(text, begin));
  });
  add_rowwise(registry, ".substring", [](string_view text, int64_t begin, int64_t end) {
    if (end < begin) {
      fail(ErrorKind::Evaluation, "the substring ends at {}, before it begins at {}", end, begin);
    }
    return text.substr(0, checked_offset(text, end)).substr(checked_offset(text, begin));
  });
  add_rowwise(registry, ".trim", [](string_view text) { return trim(text); });
}

void add_rewrites(FunctionRegistry& registry) {
  add_rowwise(registry, ".toUpperCase", [](string_view text, string& result) {
    return change_case(text, LetterCase::Upper, result);
  });
  add_rowwise(registry, ".toLowerCase", [](string_view text, string& result) {
    return change_case(text, LetterCase::Lower, result);
  });
  add_rowwise(registry, ".concat", [](string_view text, string_view more, string& result) {
    return concatenate(text, more, result);
  });
  add_rowwise(registry, ".replace",
              [](string_view text, string_view target, string_view replacement, string& result) {
                return replace(text, target, replacement, result);
              });
  registry.add_generic("+", "a string and any value", [](Call& call) -> NodePtr {
    const auto is_text = [](const NodePtr& node) {
      return node->type == Type::String && !node->is_period;
    };
    if (std::ranges::none_of(call.arguments, is_text)) {
      return nullptr;
    }
    for (NodePtr& side : call.arguments) {
      side = side->type == Type::String ? side : call.forward("String.valueOf", {side});
    }
    return call.run(Type::String, &rowwise_kernel<decltype(concatenate)>);
  });
}

void add_conversions(FunctionRegistry& registry) {
  add_rowwise(registry, "String.valueOf",
              [](optional<string_view> text) { return text.value_or("null"); });
  add_rowwise(registry, "String.valueOf", NumberText<int64_t>());
  add_rowwise(registry, "String.valueOf", NumberText<float>());
  add_rowwise(registry, "String.valueOf", NumberText<double>());
  registry.add_generic("String.valueOf", "any other value", [](Call& call) {
    return call.arguments.size() == 1 ? call.run(Type::String, text_of<true>) : nullptr;
  });
  registry.add_generic(".toString", "any but a float or double", [](Call& call) {
    const bool fits = call.arguments.size() == 1 && !call.type(0).is_floating();
    return fits ? call.run(Type::String, text_of<false>) : nullptr;
  });
  add_rowwise(registry, "parseByte", ParseNumber<std::int8_t>());
  add_rowwise(registry, "parseShort", ParseNumber<std::int16_t>());
  add_rowwise(registry, "parseInt", ParseNumber<int32_t>());
  add_rowwise(registry, "parseLong", ParseNumber<int64_t>());
  add_rowwise(registry, "parseFloat", ParseNumber<float>());
  add_rowwise(registry, "parseDouble", ParseNumber<double>());
  add_rowwise(registry, "parseBoolean",
              [](string_view text) { return equal_ignoring_case(text, "true"); });
}

} // namespace

void add_string_functions(FunctionRegistry& registry) {
  add_searches(registry);
  add_parts(registry);
  add_rewrites(registry);
  add_conversions(registry);
}

} // namespace tickgraph::formula
