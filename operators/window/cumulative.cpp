#include "base/errors.hpp"
#include "operators/window/folds.hpp"
#include "operators/window/kernels.hpp"
#include "operators/window/stretches.hpp"

namespace tickgraph::window {
namespace {

/// The kernel of a `Scan`, whose `step(state, item)` takes in a row and returns its result.
template <class Scan> class Cumulative final : public Kernel {
public:
  Cumulative(Type type, Scan scan) : Kernel(type), scan_(std::move(scan)) {}

  void reserve(std::size_t id_bound) override {
    states_.resize(id_bound);
    histories_.resize(is_repaired() ? id_bound : 0);
  }

  void forget(GroupId group) override {
    states_[group] = {};
    if (is_repaired()) {
      histories_[group] = {};
    }
  }

  void run(const Sweep& sweep, std::span<const Chunk> inputs, Results& revised,
           Results& fresh) override {
    const Reader<typename Scan::Item> reader(inputs);
    for (const Run& run : sweep.runs) {
      if (!run.appends) {
        go_back(run.group, run.restart);
      }
      State state = std::move(states_[run.group]);
      for (std::size_t slot = run.first, end = slot + run.count; slot < end;) {
        const std::size_t count = is_repaired() ? advance(run.group, state, end - slot) : run.count;
        (run.appends ? fresh : revised).add(count, [&](std::size_t index) {
          return scan_.step(state, reader[slot + index]);
        });
        slot += count;
      }
      states_[run.group] = std::move(state);
    }
  }

private:
  using State = typename Scan::State;

  struct History {
    Position size = 0;
    /// The states before rows `checkpoint_rows`, twice that, and so on.
    Array<State> checkpoints{};
  };

  void go_back(GroupId group, Position position) {
    History& history = histories_[group];
    if (position < history.size) {
      const auto kept = static_cast<std::size_t>(position / checkpoint_rows);
      states_[group] = kept == 0 ? State{} : history.checkpoints[kept - 1];
      history.checkpoints.resize(std::max<std::size_t>(kept, 1) - 1);
      history.size = position;
    }
  }

  /// Saves `state` if that is due, and counts in as many of `rows` as come before the next time.
  std::size_t advance(GroupId group, const State& state, std::size_t rows) {
    History& history = histories_[group];
    const Position past = history.size % checkpoint_rows;
    if (past == 0 && history.size > 0) {
      history.checkpoints.push_back(state);
    }
    rows = std::min(rows, static_cast<std::size_t>(checkpoint_rows - past));
    history.size += static_cast<Position>(rows);
    return rows;
  }

  Scan scan_;
  Array<State> states_;
  Array<History> histories_;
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
