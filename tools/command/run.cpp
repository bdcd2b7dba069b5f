#include "tools/command/run.hpp"

#include "base/errors.hpp"
#include "tools/command/reports.hpp"

#include <tickgraph/print.hpp>

#include <deque>
#include <limits>
#include <set>

namespace tickgraph {
namespace {

void require_separate_files(const std::deque<StagedFile>& outputs, const Query& query) {
  std::set<std::filesystem::path> written;
  for (const StagedFile& output : outputs) {
    if (!written.insert(weakly_canonical(absolute(output.path()))).second) {
      fail(ErrorKind::InvalidArgument, "{} would be written twice", output.path().string());
    }
  }
  for (const std::filesystem::path& input : query.files()) {
    const std::filesystem::path read = weakly_canonical(absolute(input));
    for (const std::filesystem::path& output : written) {
      if (output == read) {
        fail(ErrorKind::InvalidArgument, "{} is an input of the query; write to another file",
             input.string());
      }
      if (is_directory(read) && *output.lexically_relative(read).begin() != "..") {
        fail(ErrorKind::InvalidArgument, "{} is in {}, which the query reads; write somewhere else",
             output.string(), input.string());
      }
    }
  }
}

/// Those asked for, or with no output asked for, those that no other table reads.
std::vector<std::pair<std::string, Result>> tables_to_print(const RunOptions& options,
                                                            const Query& query) {
  std::vector<std::pair<std::string, Result>> tables;
  tables.reserve(options.prints.size());
  for (const std::string& name : options.prints) {
    tables.emplace_back(name, query.result(name));
  }
  for (const Query::NamedTable& named : query.tables()) {
    if (options.prints.empty() && options.writes.empty() && !named.is_read) {
      tables.emplace_back(named.name, named.result);
    }
  }
  return tables;
}

/// Views are computed only when read, so this too can fail.
template <class Read> auto reading(const std::string& name, const RunOptions& options, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    throw with_context(fmt::format("{}: table '{}'", options.query_file.string(), name), error);
  }
}

} // namespace

std::string run_query(RunOptions options) {
  std::deque<StagedFile> outputs;
  for (const auto& [name, path] : options.writes) {
    static_cast<void>(format_of(path));
    outputs.emplace_back(path);
  }
  if (TraceOptions& trace = options.query.runtime.trace;
      !trace.file.empty() && trace.rotate_bytes == 0) {
    trace.file = outputs.emplace_back(trace.file).create();
  }
  auto query = std::make_unique<Query>(options.query_file, options.query);
  require_separate_files(outputs, *query);
  for (const auto& write : options.writes) {
    const Schema schema = schema_of(query->result(write.first));
    reading(write.first, options, [&] { check_writable(schema, format_of(write.second)); });
  }
  const auto printed = tables_to_print(options, *query);

  query->run(options.until);
  try {
    query->check_health();
    std::string text;
    const PrintOptions layout{.max_rows = options.printed_rows > 0
                                              ? options.printed_rows
                                              : std::numeric_limits<std::size_t>::max()};
    for (const auto& table : printed) {
      text += (text.empty() ? "" : "\n") + printable(table.first) + "\n" +
              reading(table.first, options, [&] { return to_string(table.second, layout); });
    }
    if (options.timing) {
      text += (text.empty() ? "" : "\n") + describe_timing(*query);
    }
    for (std::size_t index = 0; index < options.writes.size(); ++index) {
      const std::string& name = options.writes[index].first;
      const Batch rows = reading(name, options, [&] { return rows_of(query->result(name)); });
      write_file(rows, outputs[index], options.writing);
    }
    query->runtime().flush_trace();
    query.reset(); // Closes the trace.
    for (StagedFile& output : outputs) {
      output.commit();
    }
    return text;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::BadInput) {
      throw;
    }
    throw RunFailure(error);
  }
}

} // namespace tickgraph
