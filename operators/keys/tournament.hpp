#pragma once

#include "operators/keys/sort_keys.hpp"

#include <functional>

namespace tickgraph {

/// Some consecutive rows of a merge.
struct Interleaving {
  /// Rows of one input, counted from the first that it gave.
  struct Piece {
    std::size_t input;
    std::size_t first;
    std::size_t count;
  };

  /// The merged values of one column, given those of each piece.
  [[nodiscard]] Chunk apply(std::span<const Chunk> values) const;

  std::size_t size = 0;
  std::vector<Piece> pieces{};
  /// For each row, its index in the pieces laid end to end. Empty if that is their order.
  Array<std::uint32_t> order{};
};

/// Merges inputs that are each in order, by a tree of losers: a row takes one comparison a level,
/// of words that were encoded once for its batch. An input that keeps winning is searched instead,
/// and gives all its rows up to the runner-up's as one range.
class Tournament {
public:
  /// The keys from `first` to before `end`.
  struct Stretch {
    KeyWords keys{};
    std::size_t first = 0;
    std::size_t end = 0;
  };
  /// An input's next keys, or none at its end. No two keys of any inputs may be equal.
  using Feed = std::function<Stretch(std::size_t input)>;

  /// `order` must outlive it.
  Tournament(const SortKeys& order, std::size_t inputs, Feed feed);

  /// The next `most_rows` rows, or fewer at the end.
  Interleaving next(std::size_t most_rows);

private:
  /// Where an input is, in the array of its leading words.
  struct Head {
    const std::uint64_t* at;
    const std::uint64_t* end;
    const std::uint64_t* origin = nullptr;
  };
  struct Entrant {
    std::uint64_t word;
    std::size_t input;
  };
  struct Win {
    std::uint32_t input;
    std::uint32_t count;
  };

  [[nodiscard]] bool has_ended(std::size_t input) const { return heads_[input].end == nullptr; }
  [[nodiscard]] std::size_t index_of(std::size_t input) const {
    return static_cast<std::size_t>(heads_[input].at - heads_[input].origin);
  }
  [[nodiscard]] bool beats(Entrant a, Entrant b) const;
  [[nodiscard]] bool wins_tie(std::size_t a, std::size_t b) const;
  [[nodiscard]] Entrant climb(Entrant entrant);
  [[nodiscard]] std::size_t lead_of(std::size_t input) const;
  void refill(std::size_t input);
  void choose_leading_word();
  Entrant play_all(std::size_t node);
  Interleaving describe(std::span<const Win> wins, std::size_t size);

  const SortKeys& order_;
  Feed feed_;
  /// Padded to a power of two with inputs that have ended.
  std::vector<Stretch> stretches_;
  std::vector<Head> heads_;
  /// The winner, and then a binary heap of the matches, each with its loser.
  std::vector<Entrant> losers_;
  /// All the keys in play tie before this word.
  std::size_t leading_word_ = 0;
  std::vector<std::size_t> given_;
};

/// The indexes of `keys` in ascending order. Cost: by the logarithm of the sorted runs among them.
Array<std::uint32_t> merge_runs(const SortKeys& order, const KeyWords& keys);

} // namespace tickgraph
