#pragma once

#include "tests/harness/frame.hpp"
#include "tests/harness/scripted_source.hpp"
#include "tests/harness/values.hpp"

namespace tickgraph::harness {

enum class KeyLayout : std::uint8_t {
  Dense,
  Straddling, ///< In runs across multiples of 64 and 4096, where words and blocks end.
  Spread,     ///< In clusters all over 2^61.
};

/// Makes random changes of all the sorts that a kind of table allows, and keeps their outcome.
class Generator {
public:
  /// The table grows to around `rows` rows.
  Generator(const Schema& schema, ScriptedKind kind, KeyLayout layout, std::size_t rows,
            std::uint64_t seed);

  /// Nothing in some of the quiet cycles, and an empty change in others.
  std::optional<ScriptedChange> next();

  /// The table after the changes so far.
  [[nodiscard]] const Frame& frame() const { return frame_; }
  Batch batch() { return maker_.batch(frame_.rows); }

private:
  std::vector<std::size_t> some_positions(std::size_t most);
  void remove(const std::vector<std::size_t>& positions, ScriptedChange& change);
  void shift(ScriptedChange& change);
  void modify(ScriptedChange& change);
  void add(std::size_t count, ScriptedChange& change);
  std::vector<RowKey> free_keys(std::size_t count, const std::vector<RowKey>& just_removed);
  RowKey start_of_run(RowKey end);
  std::int64_t jump();

  ScriptedKind kind_;
  KeyLayout layout_;
  std::size_t target_rows_;
  Random random_;
  RowMaker maker_;
  Frame frame_;
};

} // namespace tickgraph::harness
