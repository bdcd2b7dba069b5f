#include "operators/formula/rowwise.hpp"
#include "operators/formula/text.hpp"
#include "storage/packed_vector.hpp"

#include <re2/re2.h>

namespace tickgraph::formula {
namespace {

using std::string;
using std::string_view;

/// A compiled regular expression. Copies share it.
class Pattern {
public:
  /// A replacement can name groups by one digit.
  using Groups = std::array<re2::StringPiece, 10>;

  explicit Pattern(string_view text) : compiled_(std::make_shared<RE2>(text, RE2::Quiet)) {
    if (!compiled_->ok()) {
      fail(ErrorKind::InvalidArgument, "'{}' is not a regular expression in RE2's syntax: {}", text,
           compiled_->error());
    }
    for (auto at = text.find('\\'); at != string_view::npos; at = text.find('\\', at + 2)) {
      if (text.substr(at).starts_with("\\C")) {
        fail(ErrorKind::InvalidArgument, "'{}' has \\C, which would cut a character in two", text);
      }
    }
  }

  [[nodiscard]] int groups() const { return compiled_->NumberOfCapturingGroups(); }
  [[nodiscard]] bool matches(string_view text) const { return RE2::FullMatch(text, *compiled_); }

  /// Calls `visit` with the text before each match and the match's groups, while it returns true.
  /// Returns the text after the last.
  template <class Visit> string_view each_match(string_view text, const Visit& visit) const {
    Groups found;
    const int wanted = std::min(groups() + 1, static_cast<int>(found.size()));
    std::size_t done = 0;
    for (std::size_t from = 0;
         compiled_->Match(text, from, text.size(), RE2::UNANCHORED, found.data(), wanted);) {
      const auto begin = static_cast<std::size_t>(found[0].data() - text.data());
      const bool wants_more = visit(text.substr(done, begin - done), found);
      done = begin + found[0].size();
      if (!wants_more || begin == text.size()) {
        break;
      }
      from = done + (found[0].empty() ? offset_of_code_point(text.substr(done), 1) : 0);
    }
    return text.substr(done);
  }

private:
  std::shared_ptr<const RE2> compiled_;
};

/// Java's form: `$1` is a group, and a backslash makes the next character plain.
void append_replacement(string& result, string_view replacement, const Pattern& pattern,
                        const Pattern::Groups& groups) {
  for (std::size_t at = 0; at < replacement.size(); ++at) {
    const char next = at + 1 < replacement.size() ? replacement[at + 1] : '\0';
    if (replacement[at] != '$') {
      at += replacement[at] == '\\' && next != '\0' ? 1 : 0;
      append_within_limit(result, replacement.substr(at, 1));
    } else if (next >= '0' && next <= '9' && next - '0' <= pattern.groups()) {
      const re2::StringPiece group = groups[static_cast<std::size_t>(next - '0')];
      append_within_limit(result, {group.data(), group.size()});
      ++at;
    } else {
      fail(ErrorKind::Evaluation,
           "a $ in the replacement '{}' names no group of the pattern; write \\\\$ for the sign",
           replacement);
    }
  }
}

template <bool all> struct Replace {
  string_view operator()(string_view text, Pattern& pattern, string_view replacement,
                         string& result) const {
    const string_view rest =
        pattern.each_match(text, [&](string_view before, const Pattern::Groups& groups) {
          append_replacement(result.append(before), replacement, pattern, groups);
          return all;
        });
    return result.append(rest);
  }
};

string split(string_view text, Pattern& pattern) {
  std::vector<string_view> parts;
  const string_view rest =
      pattern.each_match(text, [&](string_view before, const Pattern::Groups& groups) {
        if (groups[0].data() != text.data() || !groups[0].empty()) {
          parts.push_back(before);
        }
        return true;
      });
  parts.push_back(rest);
  while (!text.empty() && !parts.empty() && parts.back().empty()) {
    parts.pop_back();
  }
  const auto dictionary = std::make_shared<Dictionary>();
  Chunk elements(Type::String, parts.size(), dictionary);
  std::ranges::transform(parts, elements.mutable_cells<std::uint32_t>().begin(),
                         [&](string_view part) { return dictionary->append(part); });
  return pack_vector(elements);
}

} // namespace

void add_regex_functions(FunctionRegistry& registry) {
  add_rowwise(registry, ".matches",
              [](string_view text, Pattern& pattern) { return pattern.matches(text); });
  add_rowwise(registry, ".replaceAll", Replace<true>());
  add_rowwise(registry, ".replaceFirst", Replace<false>());
  registry.add(".split", RowwiseOf<decltype(&split)>::parameters(), Type::vector_of(Type::String),
               [](const KernelInput& input) { return each_row(input, split); });
}

} // namespace tickgraph::formula
