#include "storage/packed_vector.hpp"

#include "base/bits.hpp"
#include "storage/cells.hpp"

#include <cstring>

namespace tickgraph {
namespace {

template <class T> void put(std::string& packed, T value) {
  packed.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::uint64_t word_at(std::string_view packed, std::size_t index) {
  std::uint64_t word = 0;
  std::memcpy(&word, packed.data() + index * sizeof word, sizeof word);
  return word;
}

void pack_entries(const Chunk& elements, std::string& packed) {
  std::string bytes;
  for (std::size_t row = 0; row < elements.size(); ++row) {
    if (!elements.is_null(row)) {
      bytes += elements.text(row);
    }
    put<std::uint64_t>(packed, bytes.size());
  }
  packed += bytes;
}

Chunk unpack_entries(Type element, std::size_t size, std::string_view body) {
  auto dictionary = std::make_shared<Dictionary>();
  Chunk elements(element, size, dictionary);
  const std::string_view bytes = body.substr(size * sizeof(std::uint64_t));
  std::size_t start = 0;
  for (std::size_t row = 0; row < size; ++row) {
    const std::size_t end = word_at(body, row);
    elements.mutable_cells<std::uint32_t>()[row] =
        dictionary->append(bytes.substr(start, end - start));
    start = end;
  }
  return elements;
}

} // namespace

std::string pack_vector(const Chunk& elements) {
  std::string packed;
  const std::size_t size = elements.size();
  if (size == 0) {
    return packed;
  }
  put<std::uint64_t>(packed, size);
  for (std::size_t word = 0; word < words_for(size); ++word) {
    const std::uint64_t valid =
        elements.validity() != nullptr ? elements.validity()[word] : all_bits;
    put(packed, valid & low_bits(size - word * 64));
  }
  if (elements.type().is_coded()) {
    pack_entries(elements, packed);
    return packed;
  }
  visit_width(elements.type(), [&]<class T>(T zero) {
    const auto cells = elements.cells<T>();
    for (std::size_t row = 0; row < size; ++row) {
      put(packed, elements.is_null(row) ? zero : cells[row]);
    }
  });
  return packed;
}

Chunk unpack_vector(Type element, std::string_view packed) {
  const std::size_t size = vector_size(packed);
  if (size == 0) {
    return Chunk::repeat(Value::null(element), 0);
  }
  const std::string_view body = packed.substr((1 + words_for(size)) * sizeof(std::uint64_t));
  Chunk elements = element.is_coded() ? unpack_entries(element, size, body) : Chunk(element, size);
  if (!element.is_coded()) {
    visit_width(element, [&]<class T>(T) {
      std::memcpy(elements.mutable_cells<T>().data(), body.data(), body.size());
    });
  }
  for (std::size_t word = 0; word < words_for(size); ++word) {
    if (const std::uint64_t valid = word_at(packed, 1 + word);
        valid != low_bits(size - word * 64)) {
      elements.mutable_validity()[word] = valid;
    }
  }
  return elements;
}

std::size_t vector_size(std::string_view packed) { return packed.empty() ? 0 : word_at(packed, 0); }

} // namespace tickgraph
