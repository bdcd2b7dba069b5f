#pragma once

// The whole API of libtickgraph. Files are read and written by <tickgraph/connectors.hpp>.

#include <tickgraph/arrow.hpp>
#include <tickgraph/liveness.hpp>
#include <tickgraph/print.hpp>
#include <tickgraph/runtime.hpp>
