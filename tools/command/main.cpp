#include "base/errors.hpp"
#include "tools/command/reports.hpp"
#include "tools/command/run.hpp"
#include "tools/query/describe.hpp"
#include "tools/trace/report.hpp"

#include <tickgraph/print.hpp>

#include <CLI/CLI.hpp>
#include <malloc.h>
#include <sys/resource.h>

#include <charconv>
#include <cmath>
#include <csignal>
#include <cstdio>

namespace tickgraph {
namespace {

constexpr int failed = 1;
constexpr int misused = 2;

/// Adds an option whose every use goes to `take`. An error there names the option.
CLI::Option* add_option(CLI::App& command, const std::string& name, const std::string& form,
                        const std::string& help, std::function<void(const std::string&)> take) {
  const auto take_each = [name, take = std::move(take)](const CLI::results_t& values) {
    try {
      std::ranges::for_each(values, take);
    } catch (const Error& error) {
      throw with_context(name, error);
    }
    return true;
  };
  return command.add_option(name, take_each, help)->type_name(form);
}

void add_pairs(CLI::App& command, const std::string& name, const std::string& form,
               const std::string& help, Assignments& pairs) {
  add_option(command, name, form, help, [&pairs, form](const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
      fail(ErrorKind::InvalidArgument, "'{}' is not of the form {}", text, form);
    }
    pairs.emplace_back(text.substr(0, equals), text.substr(equals + 1));
  })->take_all();
}

void add_count(CLI::App& command, const std::string& name, const std::string& help,
               std::uint64_t& count) {
  add_option(command, name, "N", help, [&count](const std::string& text) {
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (problem != std::errc{} || end != text.data() + text.size()) {
      fail(ErrorKind::InvalidArgument, "'{}' is not a whole number from 0 to {}", text, UINT64_MAX);
    }
  });
}

void add_time(CLI::App& command, const std::string& name, const std::string& help,
              std::optional<Instant>& time) {
  add_option(command, name, "TIME", help,
             [&time](const std::string& text) { time = parse_instant(text); });
}

void add_query_options(CLI::App& command, RunOptions& options) {
  add_option(command, "query", "QUERY.json", "The query file", [&](const std::string& path) {
    options.query_file = path;
  })->required();
  add_pairs(command, "--param", "NAME=VALUE", "Override a parameter", options.query.params);
  add_pairs(command, "--set", "KEY=VALUE", "Override a setting", options.query.settings);
}

void add_run_options(CLI::App& run, RunOptions& options) {
  add_option(run, "--print", "TABLE", "Print a table's final rows", [&](const std::string& name) {
    options.prints.push_back(name);
  })->take_all();
  add_count(run, "--rows", "Print at most this many rows of a table (20; 0 for all)",
            options.printed_rows);
  add_pairs(run, "--write", "TABLE=FILE",
            "Store a table's final rows as CSV, JSON Lines or Parquet", options.writes);
  add_pairs(run, "--log", "TABLE=FILE", "Stream a table's changes, in the same formats",
            options.logs);
  run.add_flag("--bare-text", options.writing.bare_text,
               "In CSV, put no apostrophe before text like a formula");
  add_option(run, "--trace", "FILE", "Record every cycle as JSON Lines",
             [&](const std::string& path) { options.query.runtime.trace.file = path; });
  add_count(run, "--trace-rotate", "Go on in a new file after this many bytes",
            options.query.runtime.trace.rotate_bytes);
  add_option(run, "--trace-slower-than", "DURATION", "Record only the cycles that take longer",
             [&](const std::string& text) {
               options.query.runtime.trace.slower_than = parse_duration(text);
             });
  run.get_option("--trace-rotate")->needs("--trace");
  run.get_option("--trace-slower-than")->needs("--trace");
  run.add_flag("--timing", options.timing, "Print where the cycles' time went");
  add_count(run, "--threads", "Worker threads (one a core)", options.query.runtime.threads);
  add_count(run, "--memory-limit", "The most bytes that tables may hold (3/4 of the memory)",
            options.query.runtime.memory_limit);
  add_count(run, "--seed", "Decides the random functions (0)", options.query.runtime.seed);
  add_time(run, "--from", "Start the clock here (the earliest replayed time)",
           options.query.runtime.simulation_start);
  add_time(run, "--until", "Stop the clock here (when the inputs end)", options.until);
  run.add_flag("--realtime", options.realtime, "Keep pace with the wall clock");
  add_option(run, "--speed", "X", "Go this many times as fast (1)", [&](const std::string& text) {
    const auto [end, problem] =
        std::from_chars(text.data(), text.data() + text.size(), options.speed);
    if (problem != std::errc{} || end != text.data() + text.size() ||
        !std::isnormal(options.speed) || options.speed < 0) {
      fail(ErrorKind::InvalidArgument, "'{}' is not a positive number", text);
    }
  })->needs("--realtime");
}

void add_trace_options(CLI::App& command, trace::ReportOptions& options) {
  add_option(command, "files", "FILE", "The trace, or all its parts",
             [&](const std::string& path) { options.files.emplace_back(path); })
      ->required()
      ->expected(1, -1)
      ->allow_extra_args()
      ->take_all();
  add_time(command, "--from", "Only cycles from this time of their graph's clock",
           options.selection.from);
  add_time(command, "--to", "Only cycles up to this time", options.selection.to);
  add_option(command, "--graph", "NAME", "Only this graph",
             [&](const std::string& name) { options.selection.graph = name; });
  command.add_option("--step", options.selection.step, "Only this step")->type_name("N");
  add_option(command, "--html", "FILE", "Write a page to explore",
             [&](const std::string& path) { options.html = path; });
  add_option(command, "--perfetto", "FILE", "Write trace events for Perfetto",
             [&](const std::string& path) { options.perfetto = path; });
  command.add_flag("--json", options.json, "Print the summary as JSON");
}

Ending execute(int argc, char** argv) {
  CLI::App app("Keeps tables up to date as their inputs change.", "tickgraph");
  app.set_version_flag("--version", "tickgraph " TICKGRAPH_VERSION);
  app.require_subcommand(0, 1);
  RunOptions options;
  CLI::App& run = *app.add_subcommand("run", "Run a query file, on simulated time or live");
  CLI::App& check = *app.add_subcommand("check", "List a query's tables without running a cycle");
  const CLI::App& settings = *app.add_subcommand("settings", "List the settings and defaults");
  CLI::App& trace =
      *app.add_subcommand("trace", "Say where a trace's time went, and why cycles were slow");
  trace::ReportOptions report_options;
  add_trace_options(trace, report_options);
  add_query_options(run, options);
  add_run_options(run, options);
  add_query_options(check, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return {app.help()};
  } catch (const CLI::CallForVersion&) {
    return {app.version() + "\n"};
  } catch (const CLI::ParseError& error) {
    fail(ErrorKind::InvalidArgument, "{}; see --help", error.what());
  }
  if (run.parsed()) {
    const std::optional<Instant>& from = options.query.runtime.simulation_start;
    if (from && options.until && *options.until < *from) {
      fail(ErrorKind::InvalidArgument, "--until is earlier than --from");
    }
    return run_query(std::move(options));
  }
  if (check.parsed()) {
    return {describe_tables(Query(options.query_file, options.query))};
  }
  if (trace.parsed()) {
    return {trace::report(report_options)};
  }
  if (!settings.parsed()) {
    fail(ErrorKind::InvalidArgument, "name a command: run, check, trace or settings; see --help");
  }
  return {describe_settings()};
}

/// Keeps the line breaks with which a message points into a formula.
void report(std::string_view message) {
  std::string text = "tickgraph: ";
  for (std::size_t start = 0; start < message.size();) {
    const std::size_t end = std::min(message.find('\n', start), message.size());
    text += printable(message.substr(start, end - start)) + "\n";
    start = end + 1;
  }
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

} // namespace
} // namespace tickgraph

int main(int argc, char** argv) {
  using namespace tickgraph;
  // glibc reserves 64 MB of addresses for each thread's heap, which would use up a cap on them.
  if (rlimit addresses{};
      getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY) {
    mallopt(M_ARENA_MAX, 1);
  }
  // A write past the limit on file sizes then fails as on a full disk, and is cleaned up.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    const Ending ending = execute(argc, argv);
    if (std::fputs(ending.text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
      throw RunFailure({ErrorKind::Output, "cannot write to standard output"});
    }
    if (!ending.note.empty()) {
      report(ending.note);
    }
    return ending.status;
  } catch (const RunFailure& failure) {
    report(failure.what());
    return failed;
  } catch (...) {
    const Error error = current_error();
    report(error.what());
    const bool is_failure = error.kind() == ErrorKind::Evaluation ||
                            error.kind() == ErrorKind::OutOfMemory ||
                            error.kind() == ErrorKind::Host;
    return is_failure ? failed : misused;
  }
}
