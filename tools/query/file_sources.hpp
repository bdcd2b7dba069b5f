#pragma once

#include "tools/query/sources.hpp"

// The kinds of source that read files, with the options of their formats.

namespace tickgraph {

Table read_source(const Json& arguments, SourceContext& context);
Table replay_source(const Json& arguments, SourceContext& context);
Table stream_source(const Json& arguments, SourceContext& context);

} // namespace tickgraph
