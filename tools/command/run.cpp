#include "tools/command/run.hpp"

#include "base/errors.hpp"
#include "tools/command/change_log.hpp"
#include "tools/command/driver.hpp"
#include "tools/command/interrupt.hpp"
#include "tools/command/reports.hpp"
#include "tools/command/screen.hpp"
#include "tools/readable.hpp"

#include <tickgraph/print.hpp>

#include <algorithm>
#include <deque>
#include <limits>
#include <ranges>
#include <set>

namespace tickgraph {
namespace {

using NamedResults = std::vector<std::pair<std::string, StepResult>>;

void require_separate_files(const RunOptions& options, const Query& query) {
  std::set<std::filesystem::path> written;
  const auto note = [&](const std::filesystem::path& output) {
    if (!output.empty() && !written.insert(weakly_canonical(absolute(output))).second) {
      fail(ErrorKind::InvalidArgument, "{} would be written twice", output.string());
    }
  };
  std::ranges::for_each(std::views::values(options.writes), note);
  std::ranges::for_each(std::views::values(options.logs), note);
  note(options.query.runtime.trace.file);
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
NamedResults tables_to_print(const RunOptions& options, const Query& query) {
  NamedResults tables;
  tables.reserve(options.prints.size());
  for (const std::string& name : options.prints) {
    tables.emplace_back(name, query.result(name));
  }
  for (const Query::NamedTable& named : query.tables()) {
    if (options.prints.empty() && options.writes.empty() && options.logs.empty() &&
        !named.is_read) {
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

std::string describe_results(const NamedResults& tables, const RunOptions& options,
                             std::size_t rows) {
  std::string text;
  const PrintOptions layout{.max_rows = rows > 0 ? rows : std::numeric_limits<std::size_t>::max()};
  for (const auto& table : tables) {
    text += (text.empty() ? "" : "\n") + printable(table.first) + "\n" +
            reading(table.first, options, [&] { return to_string(table.second, layout); });
  }
  return text;
}

std::string describe_progress(const Progress& progress, const Query& query) {
  std::string text =
      fmt::format("{}, after {}", to_string(progress.time), readable(progress.elapsed));
  if (progress.late >= std::chrono::milliseconds(10)) {
    text += fmt::format(", {} behind", readable(progress.late));
  }
  text += '\n';
  for (const UpdateGraph& graph : query.graphs()) {
    const GraphStats stats = graph.stats();
    text += fmt::format("Graph {}: {} cycles, median {}, 99th percentile {}, longest {}\n",
                        printable(graph.name()), stats.cycles, readable(stats.median),
                        readable(stats.p99), readable(stats.longest));
  }
  return text;
}

/// One run of a query, from checking its outputs to putting them in place.
class Run {
public:
  explicit Run(RunOptions options) : options_(std::move(options)) {
    for (const auto& [name, path] : options_.writes) {
      static_cast<void>(format_of(path));
      outputs_.emplace_back(path);
    }
    for (const auto& [name, path] : options_.logs) {
      logs_.emplace_back(path);
    }
    QueryOptions query = options_.query;
    if (TraceOptions& trace = query.runtime.trace; !trace.file.empty() && trace.rotate_bytes == 0) {
      trace.file = staged_trace_.emplace(trace.file).create();
      remove_if_killed(trace.file);
    }
    // An `--until` in the past is meant for a clock that starts where a simulated one does.
    query.starts_now = options_.realtime &&
                       options_.until.value_or(Instant::max()) > std::chrono::system_clock::now();
    query_ = std::make_unique<Query>(options_.query_file, query);
    is_live_ = options_.realtime || !query_->feeds().empty();
    require_separate_files(options_, *query_);
    for (const auto& write : options_.writes) {
      const Schema schema = schema_of(query_->result(write.first));
      reading(write.first, options_, [&] { check_writable(schema, format_of(write.second)); });
    }
    printed_ = tables_to_print(options_, *query_);
    if (!is_live_ || options_.until) {
      query_->require_end(options_.until);
    }
    for (std::size_t index = 0; index < logs_.size(); ++index) {
      const std::string& name = options_.logs[index].first;
      const Table& table = query_->table(name);
      try {
        reading(name, options_, [&] { logs_[index].follow(table, options_.writing); });
      } catch (const Error& error) {
        // The table's present rows are written at once.
        if (error.kind() == ErrorKind::Output) {
          throw RunFailure(error);
        }
        throw;
      }
    }
  }

  Ending complete() try {
    const std::optional<Instant> stop = run_cycles();
    Ending ending{store()};
    if (stop && !is_live_) {
      // A live run ends this way as a rule, but these results are only part of what was asked for.
      ending.note = fmt::format("interrupted; the results are as of {}", to_string(*stop));
      ending.status = 128 + interruption();
    }
    return ending;
  } catch (const Error& error) {
    if (is_live_) {
      rescue_logs();
    }
    if (error.kind() == ErrorKind::BadInput) {
      throw;
    }
    throw RunFailure(error);
  }

private:
  std::optional<Instant> run_cycles() {
    if (is_live_) {
      std::ranges::for_each(logs_, &ChangeLog::publish);
      commit_trace();
    }
    const bool shows_tables = is_live_ && Screen::suits(stdout);
    std::FILE* const stream = shows_tables ? stdout : stderr;
    Screen screen(stream);
    const auto on_progress = [&](const Progress& progress) {
      if (is_live_ || std::ranges::any_of(logs_, &ChangeLog::has_failed)) {
        check_and_flush();
      }
      if (shows_tables && Screen::suits(stream)) {
        constexpr std::size_t most_rows = 200;
        const std::size_t rows = options_.printed_rows > 0 ? options_.printed_rows : most_rows;
        screen.show(describe_progress(progress, *query_) + "\n" +
                    describe_results(printed_, options_, rows));
      } else if (progress.elapsed >= std::chrono::seconds(1) && Screen::suits(stream)) {
        screen.show(describe_progress(progress, *query_));
      }
    };
    return drive(*query_, {options_.until, is_live_ ? std::optional(options_.speed) : std::nullopt,
                           options_.query.runtime.simulation_start || !query_->feeds().empty(),
                           options_.realtime, on_progress});
  }

  void check_and_flush() {
    query_->check_health();
    for (std::size_t index = 0; index < logs_.size(); ++index) {
      reading(options_.logs[index].first, options_, [&] { logs_[index].flush(); });
    }
  }

  /// Returns what to print.
  std::string store() {
    check_and_flush();
    std::string text = describe_results(printed_, options_, options_.printed_rows);
    if (options_.timing) {
      text += (text.empty() ? "" : "\n") + describe_timing(*query_);
    }
    for (std::size_t index = 0; index < options_.writes.size(); ++index) {
      const std::string& name = options_.writes[index].first;
      const Batch rows = reading(name, options_, [&] { return rows_of(query_->result(name)); });
      remove_if_killed(outputs_[index].create());
      write_file(rows, outputs_[index], options_.writing);
    }
    std::ranges::for_each(logs_, &ChangeLog::close);
    query_->runtime().flush_trace();
    query_.reset(); // Closes the trace.
    std::ranges::for_each(outputs_, &StagedFile::commit);
    std::ranges::for_each(logs_, &ChangeLog::commit);
    commit_trace();
    return text;
  }

  void commit_trace() {
    if (staged_trace_) {
      staged_trace_->commit();
      staged_trace_.reset();
    }
  }

  /// A live run cannot be repeated, so what it logged is kept although it failed.
  void rescue_logs() {
    for (ChangeLog& log : logs_) {
      try {
        log.close();
        log.commit();
      } catch (const Error&) { // NOLINT(bugprone-empty-catch): the first error is the one to tell
      }
    }
  }

  RunOptions options_;
  bool is_live_ = false;
  /// Those of `--write`, in order.
  std::deque<StagedFile> outputs_;
  std::optional<StagedFile> staged_trace_;
  std::deque<ChangeLog> logs_;
  NamedResults printed_;
  /// Last, so that it stops before what listens to it.
  std::unique_ptr<Query> query_;
};

} // namespace

Ending run_query(RunOptions options) {
  catch_interrupts();
  return Run(std::move(options)).complete();
}

} // namespace tickgraph
