#pragma once

// The whole API of libtickgraph. Files are read and written by <tickgraph/connectors.hpp>.

#include <tickgraph/liveness.hpp>
#include <tickgraph/runtime.hpp>
