// libFuzzer's entry points: fuzzer --TARGET [libFuzzer's flags] [CORPUS... | INPUT...]

#include "tests/fuzz/mutations.hpp"
#include "tests/fuzz/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace {

using namespace tickgraph::fuzz;

Target target;
auto* mutate = mutate_json;
auto* cross = cross_json;

std::string text_of(const std::uint8_t* data, std::size_t size) { return {data, data + size}; }

/// Writes at most `most` bytes of what `change` makes of `text`.
template <class Change>
std::size_t write_changed(const std::string& text, std::uint8_t* out, std::size_t most,
                          unsigned seed, const Change& change) {
  Random random(seed);
  std::string changed;
  try {
    changed = change(text, random);
  } catch (const std::exception&) {
    changed = mutate_bytes(text, random);
  }
  return static_cast<std::size_t>(std::ranges::copy(changed.substr(0, most), out).out - out);
}

} // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::string name = *argc > 1 ? (*argv)[1] : "";
  const std::filesystem::path folder = std::string((*argv)[0]) + name + ".scratch";
  if (name == "--formula") {
    target = formula_target();
    mutate = mutate_bytes;
    cross = cross_formulas;
  } else if (name == "--query" || name == "--trace") {
    create_directory(folder);
    target = name == "--query" ? query_target(folder) : trace_target(folder);
  } else {
    fmt::print(stderr, "the first argument must be --formula, --query or --trace\n");
    std::exit(2);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  unless_refused([&] { return target(text_of(data, size)); });
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  return write_changed(text_of(data, size), data, most, seed, mutate);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                                 const std::uint8_t* other, std::size_t other_size,
                                                 std::uint8_t* out, std::size_t most,
                                                 unsigned seed) {
  return write_changed(text_of(data, size), out, most, seed,
                       [&](const std::string& text, Random& random) {
                         return cross(text, text_of(other, other_size), random);
                       });
}
