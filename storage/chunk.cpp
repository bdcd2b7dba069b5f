#include "base/bits.hpp"
#include "storage/cells.hpp"
#include "storage/packed_vector.hpp"

#include <tickgraph/chunk.hpp>

#include <algorithm>
#include <cstring>

namespace tickgraph {
namespace {

Buffer bitmap_for(std::size_t rows) { return Buffer(words_for(rows) * sizeof(std::uint64_t)); }

std::uint32_t append_entry(Dictionary& dictionary, const Value& value) {
  if (value.is_null()) {
    return 0;
  }
  if (value.type().is_vector()) {
    return dictionary.append(pack_vector(Chunk::of(value.type().element(), value.as_vector())));
  }
  return dictionary.append(value.as_string());
}

template <class T> T cell_of(const Value& value) {
  if (value.is_null()) {
    return {};
  }
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.as_double());
  } else {
    return static_cast<T>(value.as_long());
  }
}

} // namespace

Chunk::Chunk(Type type, std::size_t size, DictionaryPtr dictionary)
    : Chunk(type, size, Buffer(size * type.width()), 0, {}, std::move(dictionary)) {}

Chunk::Chunk(Type type, std::size_t size, Buffer cells, std::size_t offset, Buffer validity,
             DictionaryPtr dictionary)
    : type_(type), size_(size), offset_(offset), cells_(std::move(cells)),
      validity_(std::move(validity)), dictionary_(std::move(dictionary)) {
  assert(type.is_coded() == (dictionary_ != nullptr));
}

Chunk Chunk::repeat(const Value& value, std::size_t size) {
  const Chunk one = of(value.type(), {&value, 1});
  Chunk result(value.type(), size, one.dictionary_);
  visit_width(value.type(),
              [&]<class T>(T) { std::ranges::fill(result.mutable_cells<T>(), one.cells<T>()[0]); });
  if (value.is_null()) {
    std::fill_n(result.mutable_validity(), words_for(size), 0);
  }
  return result;
}

Chunk Chunk::of(Type type, std::span<const Value> values) {
  const auto dictionary = type.is_coded() ? std::make_shared<Dictionary>() : nullptr;
  Chunk result(type, values.size(), dictionary);
  const auto store = [&](std::size_t row, const Value& value) {
    if (value.is_null()) {
      result.set_null(row);
    }
    if (dictionary) {
      result.mutable_cells<std::uint32_t>()[row] = append_entry(*dictionary, value);
    } else {
      visit_cell(type, [&]<class T>(T) { result.mutable_cells<T>()[row] = cell_of<T>(value); });
    }
  };
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row].type() == type) {
      store(row, values[row]);
    } else {
      store(row, values[row].to(type));
    }
  }
  return result;
}

Chunk Chunk::concat(Type type, std::span<const Chunk> parts) {
  if (parts.size() <= 1) {
    return parts.empty() ? of(type, {}) : parts[0];
  }
  std::size_t size = 0;
  bool one_dictionary = true;
  for (const Chunk& part : parts) {
    size += part.size_;
    one_dictionary = one_dictionary && part.dictionary_ == parts[0].dictionary_;
  }
  const auto merged = one_dictionary ? nullptr : std::make_shared<Dictionary>();
  Chunk result(type, size, merged ? merged : parts[0].dictionary_);
  std::size_t at = 0;
  for (const Chunk& part : parts) {
    if (merged) {
      for (std::size_t row = 0; row < part.size_; ++row) {
        result.mutable_cells<std::uint32_t>()[at + row] = merged->append(part.text(row));
      }
    } else {
      visit_width(type, [&]<class T>(T) {
        std::ranges::copy(part.cells<T>(), result.mutable_cells<T>().data() + at);
      });
    }
    if (part.validity_) {
      copy_bits(part.validity(), 0, result.mutable_validity(), at, part.size_);
    }
    at += part.size_;
  }
  return result;
}

std::uint64_t* Chunk::mutable_validity() {
  if (!validity_ || validity_.is_shared()) {
    Buffer own = bitmap_for(size_);
    if (validity_) {
      std::copy_n(validity(), words_for(size_), own.data<std::uint64_t>());
    } else {
      std::fill_n(own.data<std::uint64_t>(), words_for(size_), all_bits);
    }
    validity_ = std::move(own);
  }
  return validity_.data<std::uint64_t>();
}

void Chunk::add_nulls_of(const Chunk& other) {
  if (!validity_) {
    validity_ = other.validity_;
  } else if (other.validity_ && other.validity() != validity()) {
    std::uint64_t* words = mutable_validity();
    for (std::size_t word = 0; word < words_for(size_); ++word) {
      words[word] &= other.validity()[word];
    }
  }
}

Value Chunk::value(std::size_t row) const {
  if (is_null(row)) {
    return Value::null(type_);
  }
  if (type_.is_vector()) {
    const Chunk elements = unpack_vector(type_.element(), text(row));
    std::vector<Value> items;
    items.reserve(elements.size());
    for (std::size_t index = 0; index < elements.size(); ++index) {
      items.push_back(elements.value(index));
    }
    return Value::vector(type_.element(), std::move(items));
  }
  if (type_.is_coded()) {
    return type_ == Type::String ? Value(text(row)) : Value::bytes(std::string(text(row)));
  }
  return visit_cell(type_, [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      return Value(cells<T>()[row]);
    } else {
      return Value::from_cell(type_, cells<T>()[row]);
    }
  });
}

Chunk Chunk::slice(std::size_t first, std::size_t count) const {
  assert(first + count <= size_);
  Chunk part(type_, count, cells_, offset_ + first, first == 0 ? validity_ : Buffer(), dictionary_);
  if (validity_ && first > 0) {
    copy_bits(validity(), first, part.mutable_validity(), 0, count);
  }
  return part;
}

Chunk Chunk::take(std::span<const std::uint32_t> rows) const {
  Chunk result(type_, rows.size(), dictionary_);
  visit_width(type_, [&]<class T>(T) {
    const T* from = cells<T>().data();
    std::ranges::transform(rows, result.mutable_cells<T>().data(),
                           [from](std::uint32_t row) { return from[row]; });
  });
  if (validity_) {
    std::uint64_t* valid = result.mutable_validity();
    for (std::size_t index = 0; index < rows.size(); ++index) {
      assign_bit(valid, index, test_bit(validity(), rows[index]));
    }
  }
  return result;
}

Chunk Chunk::reinterpret(Type type) const {
  assert(type.width() == type_.width());
  return {type, size_, cells_, offset_, validity_, type.is_coded() ? dictionary_ : nullptr};
}

const Buffer* Chunk::whole_buffer() const {
  return offset_ == 0 && cells_.size() == size_ * type_.width() ? &cells_ : nullptr;
}

} // namespace tickgraph
