#pragma once

#include <tickgraph/error.hpp>

#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>

namespace tickgraph::fuzz {

/// Tries one input, and returns what the product made of it. It throws `Error` if the product
/// refuses the input. Any other exception is a finding.
using Target = std::function<std::string(const std::string& input)>;

/// Runs the input as a column and as a filter on the sample of the formula tests, and returns the
/// results. Whichever way the rows are laid out, the results must agree.
Target formula_target();
/// Does what `tickgraph check` does, with trades.csv, trades.jsonl and trades.parquet in `folder`.
/// A query that would read anything else, or compute on many rows, is left out and gives no text.
Target query_target(const std::filesystem::path& folder);
/// Makes every form of report, and returns the text.
Target trace_target(const std::filesystem::path& folder);

/// What `attempt` returns, or no text if the product refuses. The engine turns foreign exceptions
/// into errors of the host's, and as no host's code runs here, those are findings too.
inline std::string unless_refused(const std::function<std::string()>& attempt) {
  try {
    return attempt();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Host) {
      throw;
    }
    return "";
  }
}

inline void require(bool holds, const char* property) {
  if (!holds) {
    throw std::logic_error(std::string("it is not true that ") + property);
  }
}

} // namespace tickgraph::fuzz
