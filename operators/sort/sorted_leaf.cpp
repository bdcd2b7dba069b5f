#include "operators/sort/sorted_leaf.hpp"

#include <boost/container/small_vector.hpp>

#include <ranges>

namespace tickgraph {

std::size_t SortedLeaf::last_used() const {
  std::size_t word = block_words - 1;
  while (used[word] == 0) {
    --word;
  }
  return word * 64 + highest_bit(used[word]);
}

void SortedLeaf::put(std::size_t slot, const KeyWords& from, std::size_t index, bool is_fresh) {
  entries.copy(slot, from, index);
  set_bit(used.data(), slot);
  assign_bit(fresh.data(), slot, is_fresh);
  ++count;
}

bool SortedLeaf::insert_locally(const KeyWords& keys, std::size_t first,
                                std::span<const std::uint32_t> gaps) {
  if (count + gaps.size() > slots() * 3 / 4) {
    return false;
  }
  struct Move {
    std::size_t from;
    std::size_t to;
  };
  boost::container::small_vector<Move, 64> moves;
  boost::container::small_vector<std::size_t, 64> taken;
  const std::size_t most_moves = 64 + 8 * gaps.size();

  // The slots before `next` are settled, and so are the entries that were before `scan`.
  std::size_t next = 0;
  std::size_t scan = 0;
  const auto settle_before = [&](std::size_t gap) {
    for (scan = next > scan ? next_used(scan) : gap;
         scan < std::min(gap, next) && moves.size() <= most_moves; scan = next_used(scan + 1)) {
      moves.push_back({scan, next++});
    }
    scan = gap;
    next = std::max(next, gap);
  };
  for (auto group = gaps.begin(); group != gaps.end();) {
    const auto size = static_cast<std::size_t>(
        std::find_if(group, gaps.end(), [&](auto gap) { return gap != *group; }) - group);
    settle_before(*group);
    const std::size_t room = std::max(std::min(next_used(*group), slots()), next + size) - next;
    for (std::size_t index = 0; index < size; ++index) {
      taken.push_back(next + (2 * index + 1) * room / (2 * size));
    }
    next = taken.back() + 1;
    group += static_cast<std::ptrdiff_t>(size);
  }
  settle_before(block_rows);
  if (next > slots() || moves.size() > most_moves) {
    return false;
  }
  for (const Move move : std::views::reverse(moves)) {
    erase(move.from);
    put(move.to, entries, move.from, false);
  }
  for (std::size_t index = 0; index < taken.size(); ++index) {
    put(taken[index], keys, first + index, true);
  }
  return true;
}

} // namespace tickgraph
