#include "operators/keys/tournament.hpp"

#include "base/errors.hpp"

#include <numeric>

namespace tickgraph {
namespace {

/// After this many wins in a row, a search is likely to pay.
constexpr std::size_t long_streak = 8;
/// Ranges this long on average are cheaper to copy one by one than to gather row by row.
constexpr std::size_t long_range = 64;
/// The leading word of an input that has ended.
constexpr std::uint64_t last_word = all_bits;

} // namespace

Chunk Interleaving::apply(std::span<const Chunk> values) const {
  const Chunk all = Chunk::concat(values[0].type(), values);
  return order.empty() ? all : all.take(order);
}

Tournament::Tournament(const SortKeys& order, std::size_t inputs, Feed feed)
    : order_(order), feed_(std::move(feed)), stretches_(std::bit_ceil(inputs)),
      heads_(stretches_.size(), {&last_word, nullptr}), losers_(stretches_.size()), given_(inputs) {
  for (std::size_t input = 0; input < inputs; ++input) {
    refill(input);
  }
  choose_leading_word();
}

bool Tournament::wins_tie(std::size_t a, std::size_t b) const {
  if (has_ended(a) || has_ended(b)) {
    return !has_ended(a);
  }
  return order_.less_from(leading_word_, stretches_[a].keys, index_of(a), stretches_[b].keys,
                          index_of(b));
}

inline bool Tournament::beats(Entrant a, Entrant b) const {
  if (a.word == b.word) [[unlikely]] {
    return wins_tie(a.input, b.input);
  }
  return a.word < b.word;
}

/// Plays the matches from an input's leaf to the root, and returns the winner.
inline Tournament::Entrant Tournament::climb(Entrant entrant) {
  Entrant* const losers = losers_.data();
  for (std::size_t node = (losers_.size() + entrant.input) / 2; node > 0; node /= 2) {
    // Swaps by a mask, since the processor cannot predict who wins.
    const Entrant waiting = losers[node];
    const std::uint64_t swaps = 0 - std::uint64_t{beats(waiting, entrant)};
    const Entrant change{(waiting.word ^ entrant.word) & swaps,
                         (waiting.input ^ entrant.input) & swaps};
    losers[node] = {waiting.word ^ change.word, waiting.input ^ change.input};
    entrant = {entrant.word ^ change.word, entrant.input ^ change.input};
  }
  return entrant;
}

Tournament::Entrant Tournament::play_all(std::size_t node) {
  if (node >= losers_.size()) {
    return {*heads_[node - losers_.size()].at, node - losers_.size()};
  }
  const Entrant left = play_all(2 * node);
  const Entrant right = play_all(2 * node + 1);
  const bool left_wins = beats(left, right);
  losers_[node] = left_wins ? right : left;
  return left_wins ? left : right;
}

void Tournament::refill(std::size_t input) {
  Stretch& stretch = stretches_[input] = feed_(input);
  if (stretch.first == stretch.end) {
    stretch = {};
    heads_[input] = {&last_word, nullptr};
  } else {
    const std::uint64_t* const words = stretch.keys[leading_word_];
    heads_[input] = {words + stretch.first, words + stretch.end, words};
  }
}

/// With several columns, the first ones often stay the same for whole batches. Matches then start
/// at the first word that can decide them.
void Tournament::choose_leading_word() {
  std::size_t leading = order_.words() - 1;
  const Stretch* sample = nullptr;
  for (std::size_t input = 0; input < given_.size(); ++input) {
    if (has_ended(input)) {
      continue;
    }
    Stretch& stretch = stretches_[input];
    stretch.first = index_of(input);
    sample = sample != nullptr ? sample : &stretch;
    for (const std::size_t index : {stretch.first, stretch.end - 1}) {
      leading = std::min(
          leading, order_.first_varying_word(sample->keys, sample->first, stretch.keys, index));
    }
  }
  leading_word_ = leading;
  for (std::size_t input = 0; input < given_.size(); ++input) {
    if (!has_ended(input)) {
      const Stretch& stretch = stretches_[input];
      const std::uint64_t* const words = stretch.keys[leading];
      heads_[input] = {words + stretch.first, words + stretch.end, words};
    }
  }
  losers_[0] = play_all(1);
}

/// How many of the winner's keys at hand come before those of all other inputs.
std::size_t Tournament::lead_of(std::size_t input) const {
  const Stretch& own = stretches_[input];
  const std::size_t first = index_of(input);
  const Entrant* second = nullptr;
  for (std::size_t node = (losers_.size() + input) / 2; node > 0; node /= 2) {
    second = second == nullptr || beats(losers_[node], *second) ? &losers_[node] : second;
  }
  if (second == nullptr || has_ended(second->input)) {
    return own.end - first;
  }
  const KeyWords& rival = stretches_[second->input].keys;
  const std::size_t rival_index = index_of(second->input);
  const auto leads = [&](std::size_t index) {
    return index < own.end && order_.less_from(leading_word_, own.keys, index, rival, rival_index);
  };
  if (leads(own.end - 1)) {
    return own.end - first;
  }
  std::size_t last = first;
  std::size_t step = long_streak;
  for (; leads(last + step); step *= 2) {
    last += step;
  }
  while ((step /= 2) > 0) {
    last += step * std::size_t{leads(last + step)};
  }
  return last + 1 - first;
}

Interleaving Tournament::next(std::size_t most_rows) {
  const Buffer buffer(most_rows * sizeof(Win));
  Win* const wins = buffer.data<Win>();
  Head* const heads = heads_.data();
  std::size_t win_count = 0;
  std::size_t size = 0;
  std::size_t streak = 0;
  Entrant winner = losers_[0];
  while (size < most_rows && heads[winner.input].end != nullptr) {
    const std::size_t input = winner.input;
    std::size_t count = 1;
    if (streak >= long_streak) [[unlikely]] {
      count = std::min(lead_of(input), most_rows - size);
    }
    wins[win_count++] = {static_cast<std::uint32_t>(input), static_cast<std::uint32_t>(count)};
    size += count;
    Head& head = heads[input];
    head.at += count;
    if (head.at != head.end) [[likely]] {
      winner = climb({*head.at, input});
    } else {
      refill(input);
      if (has_ended(input)) {
        winner = climb({last_word, input});
      } else {
        choose_leading_word();
        winner = losers_[0];
      }
    }
    streak = (streak + 1) * std::size_t{winner.input == input};
  }
  losers_[0] = winner;
  return describe({wins, win_count}, size);
}

Interleaving Tournament::describe(std::span<const Win> wins, std::size_t size) {
  Interleaving merged{size};
  std::size_t ranges = 1;
  for (std::size_t index = 1; index < wins.size() && ranges * long_range <= size; ++index) {
    ranges += std::size_t{wins[index].input != wins[index - 1].input};
  }
  if (ranges == 1 ? size >= long_range : ranges * long_range <= size) {
    for (const auto [input, count] : wins) {
      if (merged.pieces.empty() || merged.pieces.back().input != input) {
        merged.pieces.push_back({input, given_[input], 0});
      }
      merged.pieces.back().count += count;
      given_[input] += count;
    }
    return merged;
  }

  // First each input's count, and then the index of its next row.
  std::vector<std::uint32_t> next(given_.size());
  for (const auto [input, count] : wins) {
    next[input] += count;
  }
  std::uint32_t start = 0;
  for (std::size_t input = 0; input < given_.size(); ++input) {
    if (next[input] > 0) {
      merged.pieces.push_back({input, given_[input], next[input]});
      given_[input] += next[input];
      start += std::exchange(next[input], start);
    }
  }
  merged.order.resize(size);
  std::uint32_t* row = merged.order.data();
  for (const auto [input, count] : wins) {
    *row = next[input];
    if (count > 1) [[unlikely]] {
      std::iota(row, row + count, next[input]);
    }
    row += count;
    next[input] += count;
  }
  return merged;
}

Array<std::uint32_t> merge_runs(const SortKeys& order, const KeyWords& keys) {
  if (keys.size() > std::numeric_limits<std::uint32_t>::max()) {
    fail(ErrorKind::InvalidArgument, "cannot merge {} rows at once; the limit is {}", keys.size(),
         std::numeric_limits<std::uint32_t>::max());
  }
  std::vector<std::size_t> starts{0};
  while (starts.back() < keys.size()) {
    starts.push_back(order.end_of_run(keys, starts.back()));
  }
  Array<std::uint32_t> indexes(keys.size());
  if (starts.size() <= 2) {
    std::iota(indexes.begin(), indexes.end(), 0);
    return indexes;
  }
  std::vector<std::size_t> fed = starts;
  Tournament tournament(order, starts.size() - 1, [&](std::size_t run) {
    return Tournament::Stretch{keys, std::exchange(fed[run], starts[run + 1]), starts[run + 1]};
  });
  Array<std::uint32_t> laid_out;
  for (std::size_t done = 0; done < keys.size(); done += block_rows) {
    const Interleaving merged = tournament.next(std::min(block_rows, keys.size() - done));
    laid_out.resize(merged.size);
    std::uint32_t* next = laid_out.data();
    for (const auto& [run, first, count] : merged.pieces) {
      std::iota(next, next + count, static_cast<std::uint32_t>(starts[run] + first));
      next += count;
    }
    for (std::size_t row = 0; row < merged.size; ++row) {
      indexes[done + row] = laid_out[merged.order.empty() ? row : merged.order[row]];
    }
  }
  return indexes;
}

} // namespace tickgraph
