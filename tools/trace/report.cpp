#include "tools/trace/report.hpp"

#include "base/errors.hpp"
#include "tools/trace/formats.hpp"
#include "tools/trace/reader.hpp"

#include <tickgraph/connectors.hpp>

#include <fstream>

namespace tickgraph::trace {
namespace {

class Output {
public:
  explicit Output(const std::filesystem::path& path)
      : file_(path), stream(file_.create(), std::ios::binary) {}

  void close() {
    stream.close();
    if (!stream) {
      fail(ErrorKind::Output, "cannot write {}: {}", file_.path().string(),
           std::generic_category().message(errno));
    }
  }
  void commit() { file_.commit(); }

private:
  StagedFile file_;

public:
  std::ofstream stream;
};

} // namespace

std::string report(const ReportOptions& options) {
  std::set<std::filesystem::path> in_use;
  for (const std::filesystem::path& file : options.files) {
    std::error_code ignored;
    in_use.insert(weakly_canonical(absolute(file), ignored));
  }
  std::deque<Output> outputs;
  const auto open = [&](const std::filesystem::path& path) -> Output* {
    if (!path.empty() && !in_use.insert(weakly_canonical(absolute(path))).second) {
      fail(ErrorKind::InvalidArgument, "{} is read or written already; name another file",
           path.string());
    }
    return path.empty() ? nullptr : &outputs.emplace_back(path);
  };
  Output* const page = open(options.html);
  Output* const events = open(options.perfetto);

  Summary summary(options.selection);
  std::optional<PerfettoWriter> perfetto;
  if (events != nullptr) {
    perfetto.emplace(events->stream, options.selection, summary.tables);
  }
  std::set<std::string> graphs;
  const std::vector<std::string> notes = read_files(options.files, [&](Record& record) {
    if (const auto* cycle = std::get_if<Cycle>(&record)) {
      graphs.insert(cycle->graph);
    }
    if (perfetto) {
      perfetto->add(record);
    }
    summary.add(record);
  });
  summary.finish();
  summary.notes.insert(summary.notes.begin(), notes.begin(), notes.end());

  if (const auto& graph = options.selection.graph; graph && !graphs.contains(*graph)) {
    fail(ErrorKind::UnknownName, "the trace has no cycle of graph '{}'{}", *graph,
         suggestion(*graph, std::vector(graphs.begin(), graphs.end())));
  }
  if (summary.graphs.empty() && !graphs.empty()) {
    fail(ErrorKind::InvalidArgument, "no cycle of the trace fits --from, --to and --step");
  }
  if (perfetto) {
    perfetto->finish();
  }
  if (page != nullptr) {
    page->stream << to_html(summary);
  }
  std::ranges::for_each(outputs, &Output::close);
  std::ranges::for_each(outputs, &Output::commit);
  return options.json ? to_json(summary, false) : to_text(summary);
}

} // namespace tickgraph::trace
