#pragma once

#include "tests/harness/seeds.hpp"

#include <tickgraph/batch.hpp>

#include <map>

namespace tickgraph::harness {

/// A column that the harness can fill. An input names the ones it wants:
///
///   BoolCol, ByteCol, ... DurationCol, VectorCol   the edge values of each type, and any others
///   Sym (string), Bucket (int)                     a few keys that collide
///   Id (long), Name (string)                       ever-new keys, each used a few times
///   Essay (string)                                 the same, but long enough to fill dictionaries
///   Qty (long)                                     small enough for any arithmetic
///   Price (double), Weight (double)                magnitudes that defeat a naive sum; quarters
///   Random, Rising, Falling, HotSpot (long)        where a sort must insert; never null
Schema schema_of(const std::vector<std::string>& columns);

/// The columns from BoolCol to DurationCol.
std::vector<std::string> scalar_columns();

/// Draws rows for a schema from `schema_of`, and encodes them in all the ways that a host might.
class RowMaker {
public:
  RowMaker(Schema schema, std::uint64_t seed);

  Row row();
  Value value(std::size_t column);

  /// Chunks of uneven sizes and offsets, with other values under their nulls. Dictionaries are
  /// plain or distinct, and fresh or grown from those of earlier batches.
  Batch batch(const std::vector<Row>& rows);

private:
  struct Codes {
    std::shared_ptr<Dictionary> dictionary;
    std::map<std::string, std::uint32_t, std::less<>> known;
  };
  struct ColumnState {
    std::size_t definition;
    /// One value in this many is null. 0: none is.
    std::size_t null_rarity;
    std::int64_t drawn = 0;
    Codes codes{};
  };

  Chunk chunk(std::size_t column, std::span<const Row> rows);
  Chunk recode(const Chunk& chunk, Codes& codes);

  Schema schema_;
  Random random_;
  std::vector<ColumnState> columns_;
};

} // namespace tickgraph::harness
