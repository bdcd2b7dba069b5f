#include "tools/trace/formats.hpp"

// The build embeds these files.
extern "C" const char tickgraph_page_html[];
extern "C" const char tickgraph_page_js[];
extern "C" const char tickgraph_chart_js[];

namespace tickgraph::trace {

std::string to_html(const Summary& summary) {
  // With no '<' in it, nothing in a name can end the element that holds the data.
  std::string data;
  for (const char letter : to_json(summary, true)) {
    letter == '<' ? data += "\\u003c" : data += letter;
  }
  return std::string(tickgraph_page_html) + R"(<script type="application/json" id="data">)" + data +
         "</script>\n<script>" + tickgraph_chart_js + "\n</script>\n<script>" + tickgraph_page_js +
         "</script>\n";
}

} // namespace tickgraph::trace
