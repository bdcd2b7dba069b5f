// Keeps the volume traded in each symbol, and prints every change.

#include <tickgraph/tickgraph.hpp>

namespace tg = tickgraph;
using namespace std::chrono_literals;

int main() {
  tg::Runtime runtime;
  const auto graph = runtime.graph("main", {.cycle = 10ms});
  const auto trades = graph.publisher({{"Sym", tg::Type::String}, {"Size", tg::Type::Long}});
  const auto volume = trades.table().where("Size > 0").sum_by("Sym");

  const auto listener = volume.listen([](const tg::Update& update) {
    fmt::print("{} new, {} changed\n", update.added().size(), update.modified().size());
  });

  trades.add({{"AAPL", 100}, {"MSFT", 50}});
  graph.flush();
  trades.add({{"AAPL", 25}});
  graph.flush();
  fmt::print("{}", volume.snapshot());
}
