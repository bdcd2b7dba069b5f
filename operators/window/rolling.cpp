#include "operators/window/folds.hpp"
#include "operators/window/inputs.hpp"
#include "operators/window/kernels.hpp"
#include "operators/window/tail.hpp"
#include "storage/packed_vector.hpp"

namespace tickgraph::window {
namespace {

/// A group's items, by position.
template <class Item> struct Items {
  const Item* data;
  Position first;

  const Item& operator[](Position row) const { return data[row - first]; }
};

/// The kernel of a rolling `Function`, which keeps a `Memory` for each group, and has
/// `add_results(memory, items, windows, results)`.
template <class Function> class Rolling final : public Kernel {
public:
  Rolling(Type type, Function function) : Kernel(type), function_(function) {}

  void reserve(std::size_t id_bound) override { groups_.resize(id_bound); }
  void forget(GroupId group) override { groups_[group] = {}; }

  void run(const Sweep& sweep, std::span<const Chunk> inputs, Results& revised,
           Results& fresh) override {
    const Reader<Item> reader(inputs);
    Array<Item> scratch;
    Group spare;
    typename Function::Memory lender;
    const Span* windows = sweep.windows.data();
    const Sweep::Part* part = sweep.parts.data();
    for (const Run& run : sweep.runs) {
      prefetch(group_ahead(groups_, sweep.runs, run, 16));
      if (const Group* soon = group_ahead(groups_, sweep.runs, run, 8)) {
        prefetch(soon->tail.next());
        soon->memory.prefetch_from(part[8].keep_from);
      }
      Group& group = run.group == Run::scratch ? spare : groups_[run.group];
      if (!run.appends) {
        group = {};
      }
      const std::span<Item> items = group.tail.extend(run.count, scratch);
      // A run as long as the window pays for working out again what the memory keeps.
      const bool borrows = 2 * run.count >= items.size() + 32;
      if (borrows) {
        group.memory.trade_cache(lender);
      }
      std::size_t slot = run.first;
      for (Item& item : items.last(run.count)) {
        item = reader[slot++];
      }
      for (const auto& [results, count] :
           {std::pair(&revised, part->revised), std::pair(&fresh, run.appends ? run.count : 0)}) {
        if (count > 0) {
          function_.add_results(group.memory, {items.data(), group.tail.first()}, {windows, count},
                                *results);
          windows += count;
        }
      }
      if (borrows) {
        group.memory.trade_cache(lender);
      }
      group.tail.keep_from(part++->keep_from, items);
    }
  }

private:
  using Item = typename Function::Item;

  struct Group {
    Tail<Item> tail{};
    [[no_unique_address]] typename Function::Memory memory{};
  };

  Function function_;
  Array<Group> groups_;
};

/// Folds windows whose ends never move back, in constant time for each on average. A window is cut
/// at a pivot: the rows after it are folded as they come, and those before it from right to left,
/// keeping every step. When a window starts beyond the pivot, that moves to the window's end.
template <class Fold> struct Sliding {
  using Item = typename Fold::Item;
  using State = typename Fold::State;

  struct Memory {
    Position pivot = 0;
    Position end = 0;
    /// Of the rows from `pivot` to `end`.
    State right{};
    /// At each index n, the state of the n rows before the pivot.
    Array<State> left{};

    /// Swaps the room for `left`, which is then folded again on need.
    void trade_cache(Memory& other) {
      left.swap(other.left);
      left.clear();
    }

    void prefetch_from(Position first) const {
      if (const auto depth = static_cast<std::size_t>(pivot - first); depth < left.size()) {
        prefetch(&left[depth]);
      }
    }
  };

  Fold fold;

  void add_results(Memory& memory, Items<Item> items, std::span<const Span> windows,
                   Results& results) const {
    Position end = memory.end;
    State right = memory.right;
    results.add(windows.size(), [&, own = fold](std::size_t index) {
      const Span window = windows[index];
      if (window.first > memory.pivot) [[unlikely]] {
        memory.pivot = end = window.end;
        memory.left.clear();
        right = {};
      }
      for (; end < window.end; ++end) {
        right = own.join(right, own.lift(items[end]));
      }
      const auto depth = static_cast<std::size_t>(memory.pivot - window.first);
      if (depth >= memory.left.size()) [[unlikely]] {
        if (depth == 0) {
          return own.result(right);
        }
        fold_left(memory, items, depth);
      }
      return own.result(own.join(memory.left[depth], right));
    });
    memory.end = end;
    memory.right = std::move(right);
  }

  [[gnu::noinline]] void fold_left(Memory& memory, Items<Item> items, std::size_t depth) const {
    const std::size_t done = std::max<std::size_t>(memory.left.size(), 1);
    memory.left.resize(depth + 1);
    if (memory.left.capacity() > 4 * depth + 16) {
      memory.left.shrink_to_fit();
    }
    State state = memory.left[done - 1];
    Position row = memory.pivot - static_cast<Position>(done);
    for (State& kept : std::span(memory.left).subspan(done)) {
      state = fold.join(fold.lift(items[row--]), state);
      kept = state;
    }
  }
};

struct NoMemory {
  void trade_cache(NoMemory& /*other*/) {}
  void prefetch_from(Position /*first*/) const {}
};

template <class T> struct Difference {
  using Item = Cell<T>;
  using Memory = NoMemory;

  FirstDifference first;
  /// The bits of a long that the result's type lacks.
  std::size_t spare_bits;

  void add_results(Memory& /*memory*/, Items<Item> items, std::span<const Span> windows,
                   Results& results) const {
    results.add(windows.size(), [&](std::size_t index) {
      const Span window = windows[index];
      const Item& current = items[window.end - 1];
      if (current && window.end - window.first == 2 && items[window.first]) {
        return minus(current.value, items[window.first].value);
      }
      if (!current || first == FirstDifference::Null) {
        return Item();
      }
      return first == FirstDifference::Value ? current : Item::of(0);
    });
  }

  [[nodiscard]] Item minus(T current, T previous) const {
    if constexpr (std::is_integral_v<T>) {
      T difference = 0;
      const bool fits = !__builtin_sub_overflow(current, previous, &difference) &&
                        difference << spare_bits >> spare_bits == difference;
      return {difference, fits ? Presence::Value : Presence::Overflow};
    } else {
      return Item::of(current - previous);
    }
  }
};

template <class T> struct Gathering {
  using Item = Cell<T>;
  using Memory = NoMemory;

  Type element;

  void add_results(Memory& /*memory*/, Items<Item> items, std::span<const Span> windows,
                   Results& results) const {
    const Span all{windows.front().first, windows.back().end};
    const auto size = static_cast<std::size_t>(all.end - all.first);
    // If the windows are far apart, the rows between them are not worth converting.
    std::size_t total = 0;
    for (const Span window : windows) {
      total += static_cast<std::size_t>(window.end - window.first);
    }
    const Chunk shared = size <= total ? elements(items, all) : Chunk();
    results.add(windows.size(), [&](std::size_t index) {
      const Span window = windows[index];
      return Cell<std::string>::of(pack_vector(
          size <= total ? shared.slice(static_cast<std::size_t>(window.first - all.first),
                                       static_cast<std::size_t>(window.end - window.first))
                        : elements(items, window)));
    });
  }

  [[nodiscard]] Chunk elements(Items<Item> items, Span rows) const {
    const auto size = static_cast<std::size_t>(rows.end - rows.first);
    Sheet sheet(element.is_coded() ? element : Type::Long, size);
    Results results = sheet.results_from(0);
    results.add(
        size, [&](std::size_t index) { return items[rows.first + static_cast<Position>(index)]; });
    sheet.set_nulls(results);
    return narrowed(sheet.chunk(), element);
  }
};

template <class Function> KernelPtr rolling(Type type, Function function) {
  return std::make_unique<Rolling<Function>>(type, function);
}

template <class Fold> KernelPtr sliding(Type type, Fold fold = {}) {
  return rolling(type, Sliding<Fold>{fold});
}

} // namespace

KernelPtr make_rolling(Statistic statistic, Type input) {
  const bool is_long = input == Type::Long;
  const bool greatest = statistic == Statistic::Greatest;
  switch (statistic) {
  case Statistic::Sum:
    return is_long ? sliding<Sum<std::int64_t, false>>(input) : sliding<Sum<double, false>>(input);
  case Statistic::Average:
    return is_long ? sliding<Sum<std::int64_t, true>>(Type::Double)
                   : sliding<Sum<double, true>>(Type::Double);
  case Statistic::Deviation:
    return is_long ? sliding<Deviation<std::int64_t>>(Type::Double)
                   : sliding<Deviation<double>>(Type::Double);
  case Statistic::WeightedAverage:
    return sliding<WeightedAverage>(Type::Double);
  case Statistic::Product:
    return sliding<Product>(Type::Double);
  case Statistic::Count:
    return sliding<Count>(Type::Long);
  default:
    return input.is_coded() ? sliding(input, Extreme<std::string>{greatest})
           : is_long        ? sliding(input, Extreme<std::int64_t>{greatest})
                            : sliding(input, Extreme<double>{greatest});
  }
}

KernelPtr make_rolling_group(Type element) {
  const Type type = Type::vector_of(element);
  return element.is_coded() ? rolling(type, Gathering<std::string>{element})
                            : rolling(type, Gathering<std::int64_t>{element});
}

KernelPtr make_difference(Type result, FirstDifference first) {
  return result.is_floating()
             ? rolling(Type::Double, Difference<double>{first, 0})
             : rolling(Type::Long, Difference<std::int64_t>{first, 64 - 8 * result.width()});
}

} // namespace tickgraph::window
