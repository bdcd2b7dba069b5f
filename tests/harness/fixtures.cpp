#include "tests/harness/fixtures.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {

std::string text_of(const Table& table) {
  std::vector<std::string> lines;
  for (const Row& row : read(table.snapshot()).rows) {
    std::string& line = lines.emplace_back();
    for (const Value& value : row) {
      line += (&value == row.data() ? "" : " ") + value.to_string();
    }
  }
  return joined(lines);
}

void check_error(ErrorKind kind, const std::string& words, const std::function<void()>& call) {
  INFO("expecting an error with: ", words);
  try {
    call();
    FAIL_CHECK("nothing was thrown");
  } catch (const Error& error) {
    const std::string message = error.what();
    INFO(message);
    CHECK(error.kind() == kind);
    CHECK(message.find(words) != std::string::npos);
  }
}

} // namespace tickgraph::harness
