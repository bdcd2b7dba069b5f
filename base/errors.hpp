#pragma once

#include <tickgraph/error.hpp>

#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickgraph {

[[noreturn]] void throw_formatted(ErrorKind kind, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<const Args&...> format,
                       const Args&... args) {
  throw_formatted(kind, format, fmt::make_format_args(args...));
}

/// The exception being handled, as an `Error`.
Error current_error();

/// The same error with "`context`: " before its message.
Error with_context(std::string_view context, const Error& error);

/// "; did you mean 'X'?" for the name nearest to `wrong`. If none is near, lists the first names.
std::string suggestion(std::string_view wrong, std::span<const std::string> names);

/// The item whose `name` member is `name`. Throws "unknown `what` ...", offering the nearest.
template <class Items>
const auto& find_by_name(const Items& items, std::string_view name, std::string_view what) {
  for (const auto& item : items) {
    if (item.name == name) {
      return item;
    }
  }
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) {
    names.emplace_back(item.name);
  }
  fail(ErrorKind::UnknownName, "unknown {} '{}'{}", what, name, suggestion(name, names));
}

} // namespace tickgraph
