#include "tests/fuzz/targets.hpp"
#include "tools/query/describe.hpp"

#include <algorithm>
#include <array>
#include <fstream>

namespace tickgraph::fuzz {
namespace {

constexpr std::array files = {"trades.csv", "trades.jsonl", "trades.parquet"};
/// A static table takes time by its rows, and rightly so.
constexpr std::int64_t most_rows = 2000;

void write_trades(const std::filesystem::path& folder) {
  const auto second = [](int count) {
    return Instant(std::chrono::seconds(1'704'153'600 + count));
  };
  const Batch trades({{"Timestamp", Type::Instant},
                      {"Time", Type::Instant},
                      {"Sym", Type::String},
                      {"Desk", Type::String},
                      {"Side", Type::String},
                      {"Price", Type::Double},
                      {"Size", Type::Long}},
                     {{second(1), second(1), "A", "fx", "buy", 1.5, 10},
                      {second(2), second(1), "B", nullptr, "sell", nullptr, -20},
                      {second(3), second(9), "A", "B", "buy", 2.25, nullptr}});
  for (const char* file : files) {
    write_file(trades, folder / file);
  }
}

bool names_only_our_files(const Json& json) {
  return json.kind == Json::Kind::Scalar
             ? json.scalar.type() != Type::String || std::ranges::count(files, json.text()) > 0
             : std::ranges::all_of(json.children, names_only_our_files);
}

/// Goes by the keys alone, wherever they stand, so that it does not rely on the code under test.
bool is_confined(const Json& json) {
  const bool is_object = json.kind == Json::Kind::Object;
  if (json.key == "file" || (!is_object && (json.key == "read" || json.key == "replay"))) {
    return names_only_our_files(json);
  }
  if (json.key == "stream" && is_object && json.find("file") == nullptr) {
    return false; // It would read standard input.
  }
  if ((json.key == "empty_table" || json.key == "size") && json.scalar.type() == Type::Long) {
    return json.integer() <= most_rows;
  }
  return std::ranges::all_of(json.children, is_confined);
}

} // namespace

Target query_target(const std::filesystem::path& folder) {
  write_trades(folder);
  return [file = folder / "query.json"](const std::string& text) -> std::string {
    if (!is_confined(Json::parse(text))) {
      return "";
    }
    std::ofstream(file, std::ios::binary) << text;
    return describe_tables(
        Query(file, {.runtime = {.memory_limit = 64 << 20, .scheduler_seed = 0}}));
  };
}

} // namespace tickgraph::fuzz
