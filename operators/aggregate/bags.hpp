#pragma once

#include "operators/aggregate/aggregator.hpp"
#include "operators/aggregate/best_of.hpp"
#include "operators/aggregate/ordered_values.hpp"

namespace tickgraph {

/// A bag for each group.
template <class T, class Worse> class Bags : public Aggregator {
public:
  Bags(Type type, std::vector<std::size_t> inputs, const TableData& parent)
      : Aggregator(type, std::move(inputs)), rows_leave_(parent.growth == Growth::Any) {}

  void reserve(std::size_t bound) override { bags_.resize(bound); }

protected:
  BestOf<T, Worse>& bag(GroupId group) { return bags_[group]; }

  [[gnu::always_inline]] void prefetch(std::span<const GroupId> groups, std::size_t row) const {
    if (rows_leave_) {
      prefetch_ahead(bags_, groups, row);
    }
  }

  template <class Value> void change(GroupId group, const Value& value, int sign) {
    bags_[group].change(value, sign, rows_leave_);
  }

  /// For each group, null or `value_of(best)`.
  template <class ValueOf> Chunk bests(std::span<const GroupId> groups, ValueOf value_of) const {
    return chunk_of_ordered(type(), groups.size(), [&](std::size_t index) {
      const BestOf<T, Worse>& bag = bags_[groups[index]];
      return bag.empty() ? std::nullopt : std::optional(value_of(bag.best()));
    });
  }

private:
  bool rows_leave_;
  Array<BestOf<T, Worse>> bags_;
};

/// Bags of words in which the greatest wins: for the least value, the words are inverted.
using WordBags = Bags<std::uint64_t, std::less<>>;

inline std::uint64_t flip_for(Extreme extreme) { return extreme == Extreme::Least ? all_bits : 0; }

} // namespace tickgraph
