#include "base/errors.hpp"

#include <algorithm>
#include <cctype>
#include <new>
#include <numeric>
#include <vector>

namespace tickgraph {
namespace {

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// Edits that turn one into the other, where case is free and swapping neighbours counts once.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> two_above(b.size() + 1);
  std::vector<std::size_t> above(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(above.begin(), above.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = same_letter(a[i - 1], b[j - 1]) ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
    two_above.swap(above);
    above.swap(row);
  }
  return above.back();
}

} // namespace

void throw_formatted(ErrorKind kind, fmt::string_view format, fmt::format_args args) {
  throw Error(kind, fmt::vformat(format, args));
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::OutOfMemory, "out of memory"};
  } catch (const std::exception& error) {
    return {ErrorKind::Host, error.what()};
  } catch (...) {
    return {ErrorKind::Host, "an exception that is not a std::exception"};
  }
}

Error with_context(std::string_view context, const Error& error) {
  return {error.kind(), fmt::format("{}: {}", context, error.what())};
}

std::string suggestion(std::string_view wrong, std::span<const std::string> names) {
  const std::string* nearest = nullptr;
  // The distance takes quadratic time, and nobody types a longer name.
  constexpr std::size_t longest_compared = 100;
  std::size_t bound =
      wrong.size() > longest_compared ? 0 : std::min(wrong.size(), wrong.size() / 3 + 2);
  for (const std::string& name : names) {
    if (std::max(name.size(), wrong.size()) - std::min(name.size(), wrong.size()) >= bound) {
      continue;
    }
    if (const std::size_t distance = edit_distance(wrong, name); distance < bound) {
      bound = distance;
      nearest = &name;
    }
  }
  if (nearest != nullptr) {
    return fmt::format("; did you mean '{}'?", *nearest);
  }
  constexpr std::size_t most_listed = 12;
  std::string listed;
  for (const std::string& name : names.first(std::min(names.size(), most_listed))) {
    listed += (listed.empty() ? "; the choices are " : ", ") + name;
  }
  return names.size() > most_listed ? listed + ", ..." : listed;
}

} // namespace tickgraph
