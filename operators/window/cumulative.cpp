#include "base/errors.hpp"
#include "operators/window/folds.hpp"
#include "operators/window/kernels.hpp"

#include <algorithm>

namespace tickgraph::window {
namespace {

/// Whether no later row can tell two states apart. It may say no for any.
template <class T> bool is_same(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
  } else if constexpr (requires { a.presence; }) {
    return a.presence == b.presence && is_same(a.value, b.value);
  } else if constexpr (requires { a.is_same_as(b); }) {
    return a.is_same_as(b);
  } else if constexpr (std::equality_comparable<T>) {
    return a == b;
  } else {
    return false; // Sums and products hardly ever forget a change.
  }
}

/// The kernel of a `Scan`, whose `step(state, item)` takes in a row and returns its result.
template <class Scan> class Cumulative final : public Kernel {
public:
  Cumulative(Type type, Scan scan) : Kernel(type), scan_(std::move(scan)) {}

  void reserve(std::size_t id_bound) override { states_.resize(id_bound); }
  void reserve_checkpoints(std::size_t bound) override { checkpoints_.resize(bound); }
  void forget(GroupId group) override { states_[group] = {}; }

  void run(const Sweep& sweep, std::span<const Chunk> inputs, Results& revised,
           Results& fresh) override {
    const Reader<typename Scan::Item> reader(inputs);
    auto save = std::ranges::upper_bound(sweep.saves, sweep.runs[0].first, {}, &Save::end);
    for (const Run& run : sweep.runs) {
      State state = run.appends                    ? std::move(states_[run.group])
                    : run.restart == no_checkpoint ? State{}
                                                   : checkpoints_[run.restart];
      for (std::size_t slot = run.first, end = slot + run.count; slot < end;) {
        const bool saves = save != sweep.saves.end() && save->end <= end;
        const std::size_t count = (saves ? save->end : end) - slot;
        (run.appends ? fresh : revised).add(count, [&](std::size_t index) {
          return scan_.step(state, reader[slot + index]);
        });
        slot += count;
        if (saves) {
          save->differs = save->differs || !is_same(state, checkpoints_[save->checkpoint]);
          checkpoints_[save++->checkpoint] = state;
        }
      }
      if (run.group != Run::scratch) {
        states_[run.group] = std::move(state);
      }
    }
  }

private:
  using State = typename Scan::State;

  Scan scan_;
  Array<State> states_;
  Array<State> checkpoints_;
};

template <class Fold> struct Running {
  using Item = typename Fold::Item;
  using State = typename Fold::State;

  Fold fold;

  auto step(State& state, const Item& item) const {
    state = fold.join(state, fold.lift(item));
    return fold.result(state);
  }
};

template <class T> struct Latest {
  using Item = Cell<T>;
  using State = Cell<T>;

  static State step(State& state, Item item) {
    if (item) {
      state = std::move(item);
    }
    return state;
  }
};

struct IntegerProduct {
  using Item = Cell<std::int64_t>;
  using State = Item;

  static State step(State& state, const Item& item) {
    if (state.presence == Presence::Null) {
      state = item;
    } else if (item && __builtin_mul_overflow(state.value, item.value, &state.value)) {
      state.presence = Presence::Overflow;
    }
    return state;
  }
};

template <bool ByTime> class Exponential {
public:
  using Item =
      std::conditional_t<ByTime, std::pair<Cell<double>, Cell<std::int64_t>>, Cell<double>>;

  struct State {
    Cell<double> level{};
    /// For a deviation, whose `level` is the average. NaN is its result for the first value.
    Cell<double> variance{};
    /// Of the last row used.
    std::int64_t time = 0;

    [[nodiscard]] bool is_same_as(const State& other) const {
      return is_same(level, other.level) && is_same(variance, other.variance) && time == other.time;
    }
  };

  explicit Exponential(Decay decay) : decay_(std::move(decay)), per_tick_(weights_after(1)) {}

  Cell<double> step(State& state, const Item& item) const {
    if constexpr (ByTime) {
      const auto& [value, time] = item;
      if (is_good(state, value) && time) {
        if (state.level && time.value < state.time) [[unlikely]] {
          decay_.time->fail_backwards(state.time, time.value);
        }
        const auto elapsed =
            static_cast<std::uint64_t>(time.value) - static_cast<std::uint64_t>(state.time);
        if (elapsed != 0 || !decay_.skips_ties || !state.level) {
          take(state, value.value, weights_after(static_cast<double>(elapsed)));
        }
        state.time = time.value;
      }
    } else if (is_good(state, item)) {
      take(state, item.value, per_tick_);
    }
    if (decay_.kind != Decay::Kind::Deviation) {
      return state.level;
    }
    return Cell<double>::of(state.variance ? std::sqrt(state.variance.value) : NAN);
  }

private:
  /// They add up to 1.
  struct Weights {
    double past;
    double present;
  };

  /// The smaller weight is the one computed, so that both keep their digits.
  [[nodiscard]] Weights weights_after(double elapsed) const {
    const double exponent = -elapsed / decay_.length;
    if (exponent < -0.5) {
      const double past = std::exp(exponent);
      return {past, 1 - past};
    }
    const double present = -std::expm1(exponent);
    return {1 - present, present};
  }

  /// Deals with a null or a NaN, and returns false for them.
  bool is_good(State& state, const Cell<double>& value) const {
    if (value && !std::isnan(value.value)) [[likely]] {
      return true;
    }
    const Decay::OnBadData behavior = value ? decay_.on_nan : decay_.on_null;
    if (behavior == Decay::OnBadData::Throw) {
      fail(ErrorKind::Evaluation, "column '{}' holds {}, and {} is \"throw\"", decay_.column,
           value ? "NaN" : "a null", value ? "on_nan" : "on_null");
    }
    if (behavior == Decay::OnBadData::Reset) {
      state = {};
    } else if (behavior == Decay::OnBadData::Poison) {
      state = {value, value, state.level ? state.time : std::numeric_limits<std::int64_t>::min()};
    }
    return false;
  }

  void take(State& state, double value, Weights weights) const {
    if (!state.level) {
      state.level = Cell<double>::of(value);
      return;
    }
    double& level = state.level.value;
    const double decayed = weights.past * level;
    switch (decay_.kind) {
    case Decay::Kind::Sum:
      level = decayed + value;
      return;
    case Decay::Kind::Least:
      level = std::min(decayed, value);
      return;
    case Decay::Kind::Greatest:
      level = std::max(decayed, value);
      return;
    default:
      break;
    }
    // A row at the time of the last has no weight, even if it is infinite.
    const double gap = weights.present > 0 ? value - level : 0;
    if (decay_.kind == Decay::Kind::Deviation) {
      state.variance =
          Cell<double>::of(weights.past * (state.variance.value + weights.present * gap * gap));
    }
    // Equal values must not drift apart by rounding.
    if (gap != 0) {
      level = decayed + weights.present * value;
    }
  }

  Decay decay_;
  Weights per_tick_;
};

template <class Scan> KernelPtr cumulative(Type type, Scan scan = {}) {
  return std::make_unique<Cumulative<Scan>>(type, std::move(scan));
}

template <class Fold> KernelPtr running(Type type, Fold fold = {}) {
  return cumulative(type, Running<Fold>{fold});
}

} // namespace

KernelPtr make_cumulative(Statistic statistic, Type input) {
  const bool is_long = input == Type::Long;
  const bool greatest = statistic == Statistic::Greatest;
  switch (statistic) {
  case Statistic::Sum:
    return is_long ? running<Sum<std::int64_t, false>>(input) : running<Sum<double, false>>(input);
  case Statistic::Product:
    return is_long ? cumulative<IntegerProduct>(input) : running<Product>(input);
  case Statistic::Count:
    return running<Count>(Type::Long);
  case Statistic::Latest:
    return is_long ? cumulative<Latest<std::int64_t>>(input)
                   : cumulative<Latest<std::string>>(input);
  default:
    return input.is_coded() ? running(input, Extreme<std::string>{greatest})
           : is_long        ? running(input, Extreme<std::int64_t>{greatest})
                            : running(input, Extreme<double>{greatest});
  }
}

KernelPtr make_exponential(Decay decay) {
  const bool by_time = decay.time.has_value();
  return by_time ? cumulative(Type::Double, Exponential<true>(std::move(decay)))
                 : cumulative(Type::Double, Exponential<false>(std::move(decay)));
}

} // namespace tickgraph::window
