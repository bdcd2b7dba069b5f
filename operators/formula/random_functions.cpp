#include "operators/formula/builder.hpp"
#include "operators/formula/checked.hpp"
#include "operators/formula/rowwise.hpp"

#include <cmath>
#include <numbers>

// Each takes, before the arguments that the formula wrote, 64 random bits for the row.

namespace tickgraph::formula {
namespace {

using std::int64_t;
using std::uint64_t;

/// SplitMix64's step, which keeps consecutive keys apart before they are mixed.
constexpr uint64_t golden_step = 0x9e3779b97f4a7c15ULL;

Chunk hash_keys(const KernelInput& input) {
  const uint64_t stream =
      mix_bits(mix_bits(input.frame.input.random_seed) + input.call.place.begin * golden_step);
  Chunk result = input.allocate();
  std::ranges::transform(input[0].cells<uint64_t>(), result.mutable_cells<uint64_t>().begin(),
                         [stream](uint64_t key) { return mix_bits(stream + key * golden_step); });
  return result;
}

double unit_interval(int64_t bits) {
  return static_cast<double>(static_cast<uint64_t>(bits) >> 11) * 0x1p-53;
}

template <class T> void require_range(T low, T high) {
  if (!(low < high) || !std::isfinite(low) || !std::isfinite(high)) {
    fail(ErrorKind::Evaluation, "a random range must be finite and rise, but it is from {} to {}",
         T{low}, T{high});
  }
}

int64_t random_long(int64_t bits, int64_t low, int64_t high) {
  require_range(low, high);
  const auto size = static_cast<UInt128>(Int128{high} - low);
  return static_cast<int64_t>(low + static_cast<Int128>(size * static_cast<uint64_t>(bits) >> 64));
}

template <class T> struct RandomFloating {
  T operator()(int64_t bits, double low, double high) const {
    const auto first = static_cast<T>(low);
    const auto end = static_cast<T>(high);
    require_range(first, end);
    const auto number = static_cast<T>(std::lerp(double{first}, double{end}, unit_interval(bits)));
    return number < end ? number : first;
  }
};

/// The Box-Muller transform.
double random_gaussian(int64_t bits, double mean, double deviation) {
  const auto more_bits = static_cast<int64_t>(mix_bits(static_cast<uint64_t>(bits) + golden_step));
  return mean + deviation * std::sqrt(-2 * std::log(1 - unit_interval(bits))) *
                    std::cos(2 * std::numbers::pi * unit_interval(more_bits));
}

template <class Function>
void add_random(FunctionRegistry& registry, std::string_view name, Function /*function*/) {
  Parameters written = RowwiseOf<Function>::parameters();
  written.erase(written.begin());
  registry.add(name, std::move(written), [](Call& call) {
    call.builder.uses().random = true;
    call.arguments.insert(call.arguments.begin(),
                          make_kernel_node(Type::Long, call.place,
                                           {call.builder.row_keys(call.place)}, hash_keys,
                                           Cost::Slight));
    return call.run(RowwiseOf<Function>::result, &rowwise_kernel<Function>);
  });
}

} // namespace

void add_random_functions(FunctionRegistry& registry) {
  add_random(registry, "random", [](int64_t bits) { return unit_interval(bits); });
  add_random(registry, "randomBool", [](int64_t bits) { return bits < 0; });
  add_random(registry, "randomInt", [](int64_t bits, int64_t low, int64_t high) {
    const int64_t number = random_long(bits, low, high);
    constexpr const char* problem = "the range does not fit in int; use randomLong";
    checked<std::int32_t>(low, problem);
    checked<std::int32_t>(high - 1, problem);
    return static_cast<std::int32_t>(number);
  });
  add_random(registry, "randomLong",
             [](int64_t bits, int64_t low, int64_t high) { return random_long(bits, low, high); });
  add_random(registry, "randomFloat", RandomFloating<float>());
  add_random(registry, "randomDouble", RandomFloating<double>());
  add_random(registry, "randomGaussian", [](int64_t bits, double mean, double deviation) {
    return random_gaussian(bits, mean, deviation);
  });
}

} // namespace tickgraph::formula
