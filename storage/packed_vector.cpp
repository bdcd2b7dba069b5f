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

void pack_entries(const Chunk& elements, std::size_t first, std::size_t count,
                  std::string& packed) {
  const auto text_at = [&](std::size_t row) {
    return elements.is_null(row) ? std::string_view() : elements.text(row);
  };
  std::uint64_t end = 0;
  for (std::size_t row = first; row < first + count; ++row) {
    put(packed, end += text_at(row).size());
  }
  for (std::size_t row = first; row < first + count; ++row) {
    packed += text_at(row);
  }
}

} // namespace

std::string pack_vector(const Chunk& elements) {
  std::string packed;
  pack_vector(elements, 0, elements.size(), packed);
  return packed;
}

std::string_view pack_vector(const Chunk& elements, std::size_t first, std::size_t count,
                             std::string& packed) {
  packed.clear();
  if (count == 0) {
    return packed;
  }
  const std::uint64_t* const validity = elements.validity();
  const std::size_t width = elements.type().width();
  packed.reserve((1 + words_for(count)) * sizeof(std::uint64_t) + count * width);
  put<std::uint64_t>(packed, count);
  for (std::size_t done = 0; done < count; done += 64) {
    const std::size_t bits = std::min<std::size_t>(64, count - done);
    std::uint64_t valid = low_bits(bits);
    if (validity != nullptr) {
      copy_bits(validity, first + done, &valid, 0, bits);
    }
    put(packed, valid);
  }
  if (elements.type().is_coded()) {
    pack_entries(elements, first, count, packed);
    return packed;
  }
  const std::size_t start = packed.size();
  visit_width(elements.type(), [&]<class T>(T) {
    packed.append(reinterpret_cast<const char*>(&elements.cells<T>()[first]), count * sizeof(T));
  });
  for (std::size_t row = 0; validity != nullptr && row < count; ++row) {
    if (elements.is_null(first + row)) {
      std::memset(&packed[start + row * width], 0, width);
    }
  }
  return packed;
}

Chunk unpack_vector(Type element, std::string_view packed) {
  const auto dictionary = element.is_coded() ? std::make_shared<Dictionary>() : nullptr;
  Chunk elements(element, vector_size(packed), dictionary);
  if (elements.size() > 0) {
    unpack_elements(packed, 0, elements.size(), elements, 0, dictionary.get());
  }
  return elements;
}

void unpack_elements(std::string_view packed, std::size_t first, std::size_t count, Chunk& to,
                     std::size_t at, Dictionary* dictionary) {
  const std::size_t size = vector_size(packed);
  const std::string_view body = packed.substr((1 + words_for(size)) * sizeof(std::uint64_t));
  if (to.type().is_coded()) {
    const std::string_view bytes = body.substr(size * sizeof(std::uint64_t));
    std::size_t start = first == 0 ? 0 : word_at(body, first - 1);
    for (std::size_t index = 0; index < count; ++index) {
      const std::size_t end = word_at(body, first + index);
      to.mutable_cells<std::uint32_t>()[at + index] =
          dictionary->append(bytes.substr(start, end - start));
      start = end;
    }
  } else {
    visit_width(to.type(), [&]<class T>(T) {
      std::memcpy(&to.mutable_cells<T>()[at], &body[first * sizeof(T)], count * sizeof(T));
    });
  }
  for (std::size_t done = 0; done < count;) {
    const std::size_t bit = (first + done) % 64;
    const std::size_t bits = std::min(64 - bit, count - done);
    const std::uint64_t valid = word_at(packed, 1 + (first + done) / 64) >> bit & low_bits(bits);
    for (std::uint64_t nulls = valid ^ low_bits(bits); nulls != 0; nulls &= nulls - 1) {
      to.set_null(at + done + lowest_bit(nulls));
    }
    done += bits;
  }
}

std::size_t vector_size(std::string_view packed) { return packed.empty() ? 0 : word_at(packed, 0); }

} // namespace tickgraph
