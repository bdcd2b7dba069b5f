#include "tests/fuzz/targets.hpp"
#include "tools/trace/formats.hpp"
#include "tools/trace/reader.hpp"

#include <simdjson.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace tickgraph::fuzz {
namespace {

bool is_json(const std::string& text) {
  simdjson::dom::parser parser;
  return parser.parse(text).error() == simdjson::SUCCESS;
}

bool is_control(unsigned char letter) { return letter < ' ' && letter != '\n'; }

} // namespace

Target trace_target(const std::filesystem::path& folder) {
  return [file = folder / "trace.jsonl"](const std::string& lines) {
    std::ofstream(file, std::ios::binary) << lines;
    const trace::Selection all;
    trace::Summary summary(all);
    std::ostringstream events;
    trace::PerfettoWriter perfetto(events, all, summary.tables);
    trace::read_files({file}, [&](trace::Record& record) {
      perfetto.add(record);
      summary.add(record);
    });
    summary.finish();
    perfetto.finish();

    require(is_json(events.str()), "the trace events are JSON");
    require(is_json(to_json(summary, false)), "the summary is JSON");
    const std::string page = to_html(summary);
    const std::size_t data = page.find('{', page.find(R"(id="data")"));
    require(is_json(page.substr(data, page.find('<', data) - data)),
            "the page's data is JSON up to the first tag");
    std::string text = to_text(summary);
    require(std::ranges::none_of(text, is_control), "the text has no control characters");
    return text;
  };
}

} // namespace tickgraph::fuzz
