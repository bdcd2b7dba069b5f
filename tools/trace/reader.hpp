#pragma once

#include "base/trace.hpp"

#include <filesystem>
#include <functional>

namespace tickgraph::trace {

using RecordSink = std::function<void(Record&)>;

/// Streams the parts of one trace, given in any order, and returns notes on what they lack. Steady
/// times count from the start of the runtime. Throws `ErrorKind::BadInput` with the file and line.
std::vector<std::string> read_files(std::vector<std::filesystem::path> files,
                                    const RecordSink& sink);

} // namespace tickgraph::trace
