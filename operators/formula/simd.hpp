#pragma once

#include <tickgraph/chunk.hpp>

// The loops that run on the widest vectors that the processor has. They compute every row, null or
// not, and leave validity to the caller. An operand of one row stands for all rows.

namespace tickgraph::formula::simd {

enum class Binary : std::uint8_t { Add, Subtract, Multiply, Divide, And, Or, Xor, Min, Max };
enum class Unary : std::uint8_t { Abs, Sqrt, Floor, Ceil, Rint };
enum class Relation : std::uint8_t { Equal, Less, LessOrEqual };

/// For cells of one kind, four or eight bytes wide. Returns whether a row may have overflowed.
bool apply(Binary operation, const Chunk& left, const Chunk& right, Chunk& result);
/// For doubles.
void apply(Unary operation, const Chunk& values, Chunk& result);
/// Between numbers. Returns whether a row may not have fitted.
bool convert(const Chunk& values, Chunk& result);
/// For cells of one kind, four or eight bytes wide. Writes a bit for each row of the longer one.
void compare(Relation relation, const Chunk& left, const Chunk& right, std::uint64_t* holds);
void select(const std::uint64_t* chosen, const Chunk& if_set, const Chunk& if_clear, Chunk& result);

void find_bytes(std::span<const std::uint8_t> bytes, std::uint8_t wanted, std::uint64_t* found);
void bits_to_bytes(const std::uint64_t* bits, std::span<std::uint8_t> bytes);

} // namespace tickgraph::formula::simd
