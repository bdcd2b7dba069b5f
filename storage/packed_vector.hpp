#pragma once

#include <tickgraph/chunk.hpp>

#include <string>
#include <string_view>

// A vector is stored as one dictionary entry, so columns move, share and free vectors as they do
// strings. The layout is a count, a validity bitmap, and then cells, or end offsets and bytes.
// Equal vectors pack to equal bytes, and the empty vector to none.

namespace tickgraph {

std::string pack_vector(const Chunk& elements);
/// The same for `count` of them from `first` on. The result is in `packed`, whose memory it reuses.
std::string_view pack_vector(const Chunk& elements, std::size_t first, std::size_t count,
                             std::string& packed);
Chunk unpack_vector(Type element, std::string_view packed);
/// Writes `count` elements, which the vector has from `first` on, to the rows of `to` from `at` on.
/// `dictionary` is that of `to`.
void unpack_elements(std::string_view packed, std::size_t first, std::size_t count, Chunk& to,
                     std::size_t at, Dictionary* dictionary);
/// The number of elements, without unpacking them.
std::size_t vector_size(std::string_view packed);

} // namespace tickgraph
