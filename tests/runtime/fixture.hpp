#pragma once

#include "tests/harness/fixtures.hpp"

#include <tickgraph/tickgraph.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <thread>

namespace tickgraph::harness {

using namespace std::chrono_literals;

inline const Schema trade_schema = {{"Sym", Type::String}, {"Size", Type::Long}};

/// A manual graph with an append-only table of trades.
struct Trades : ManualGraph {
  using ManualGraph::ManualGraph;

  InputTable input = graph.input_table(trade_schema);
  Table trades = input.table().named("trades");

  void tick(const Row& row) {
    input.add({row});
    graph.step();
  }

  std::vector<std::string> live() {
    std::vector<std::string> names;
    for (const TableStats& table : runtime.live_tables()) {
      names.push_back(table.name);
    }
    return names;
  }
};

inline bool is_same(const Table& a, const Table& b) { return a.name() == b.name(); }

/// Waits for what another thread will bring about. The limit only keeps a failure from hanging.
template <class Condition> bool eventually(Condition condition) {
  for (const auto limit = std::chrono::steady_clock::now() + 60s; !condition();) {
    if (std::chrono::steady_clock::now() > limit) {
      return false;
    }
    std::this_thread::sleep_for(100us);
  }
  return true;
}

} // namespace tickgraph::harness
