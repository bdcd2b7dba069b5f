#pragma once

// The usual API of libtickgraph. Files are read and written by <tickgraph/connectors.hpp>.

#include <tickgraph/arrow.hpp>
#include <tickgraph/data_index.hpp>
#include <tickgraph/hierarchical_table.hpp>
#include <tickgraph/liveness.hpp>
#include <tickgraph/partitioned_table.hpp>
#include <tickgraph/print.hpp>
#include <tickgraph/runtime.hpp>
