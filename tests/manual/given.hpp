#pragma once

#include <tickgraph/connectors.hpp>
#include <tickgraph/tickgraph.hpp>

namespace tg = tickgraph;
using namespace std::chrono_literals;

/// What the manual's C++ examples take as given. The tables tick, and have the rows of `data/`.
struct Given {
  Given();
  Given(const Given&) = delete;
  Given& operator=(const Given&) = delete;
  ~Given();

  [[nodiscard]] tg::Table ticking(const std::string& file);

  tg::Runtime runtime;
  tg::UpdateGraph graph = runtime.graph("main", {.cycle = 1ms});
  tg::Table trades = ticking("trades.csv");
  tg::Table quotes = ticking("quotes.csv");
  tg::Table lots = ticking("lots.csv");
  tg::Table positions = ticking("positions.csv");
  tg::Table history = tg::read_file(runtime, "trades.csv");
  tg::Table live = trades;
  tg::Table nyse = trades.head(2);
  tg::Table nasdaq = trades.tail(2);

  std::vector<std::string> syms = {"AAPL", "MSFT"};
  std::vector<double> prices = {187.5, 410.0};
  tg::Batch new_orders{{tg::Column("Sym", syms), tg::Column("Price", prices)}};
  tg::Batch new_fills = new_orders.slice(0, 1);
  tg::Publisher orders = graph.publisher(new_orders.schema());
  tg::Publisher fills = graph.publisher(new_fills.schema());
  ArrowSchema arrow_schema{};
  ArrowArray arrow_array{};
};

/// The program runs the example that its argument names.
bool add_example(const std::string& name, void (*run)());
