#include "base/bits.hpp"
#include "base/errors.hpp"
#include "storage/arrow_reader.hpp"
#include "storage/cells.hpp"
#include "storage/packed_vector.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <list>

namespace tickgraph {
namespace {

/// The children of an `ArrowSchema` or an `ArrowArray`. The consumer may have moved some away.
template <class Node> class Children {
public:
  Children() = default;
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    for (Node& node : nodes_) {
      if (node.release != nullptr) {
        node.release(&node);
      }
    }
  }

  Node* add() { return pointers_.emplace_back(&nodes_.emplace_back()); }
  [[nodiscard]] std::span<Node*> all() { return pointers_; }

private:
  /// Unlike a deque, an empty list allocates nothing.
  std::list<Node> nodes_;
  std::vector<Node*> pointers_;
};

/// Makes `node` the owner of `data`.
template <class Node, class Data> void hand_over(std::unique_ptr<Data> data, Node* node) {
  node->n_children = std::ssize(data->children.all());
  node->children = data->children.all().data();
  node->private_data = data.release();
  node->release = [](Node* released) {
    delete static_cast<Data*>(released->private_data);
    released->release = nullptr;
  };
}

struct SchemaData {
  std::string name;
  std::string metadata;
  Children<ArrowSchema> children;
};

/// Indexed by `Type::Scalar`.
constexpr std::array<const char*, Type::Duration + 1> formats = {
    "n", "b", "c", "s", "i", "l", "f", "g", "u", "u", "z", "tsn:UTC", "tdD", "ttn", "tDn"};

std::string char_metadata() {
  const auto number = [](std::size_t value) {
    const auto narrow = static_cast<std::int32_t>(value);
    return std::string(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  };
  return number(1) + number(arrow_char_key.size()) + std::string(arrow_char_key) + number(4) +
         "true";
}

void export_field(const Field& field, ArrowSchema* out) {
  auto data = std::make_unique<SchemaData>();
  data->name = field.name;
  if (field.type.is_vector()) {
    export_field({"item", field.type.element()}, data->children.add());
  } else if (field.type == Type::Char) {
    data->metadata = char_metadata();
    out->metadata = data->metadata.data();
  }
  out->format = field.type.is_vector() ? "+l" : formats[field.type.scalar()];
  out->name = data->name.c_str();
  out->flags = ARROW_FLAG_NULLABLE;
  hand_over(std::move(data), out);
}

std::int32_t offset_for(std::size_t offset) {
  if (offset > std::numeric_limits<std::int32_t>::max()) {
    fail(ErrorKind::InvalidArgument, "more than 2 GiB of values do not fit in one Arrow array");
  }
  return static_cast<std::int32_t>(offset);
}

struct ArrayData {
  std::array<const void*, 3> buffers{};
  std::vector<std::uint64_t> validity;
  std::vector<std::uint64_t> bools;
  Chunk cells;
  std::vector<std::int32_t> offsets{0};
  std::string text;
  Children<ArrowArray> children;

  void end_value_at(std::size_t offset) { offsets.push_back(offset_for(offset)); }
};

void export_chunks(Type type, std::span<const Chunk> chunks, ArrowArray* out);

void export_lists(Type type, std::span<const Chunk> chunks, ArrayData& data) {
  std::vector<Chunk> elements;
  std::size_t count = 0;
  for (const Chunk& chunk : chunks) {
    for (std::size_t row = 0; row < chunk.size(); ++row) {
      if (!chunk.is_null(row)) {
        count += elements.emplace_back(unpack_vector(type.element(), chunk.text(row))).size();
      }
      data.end_value_at(count);
    }
  }
  export_chunks(type.element(), elements, data.children.add());
  data.buffers[1] = data.offsets.data();
}

void export_chars(std::span<const Chunk> chunks, ArrayData& data) {
  for (const Chunk& chunk : chunks) {
    for (std::size_t row = 0; row < chunk.size(); ++row) {
      data.text += chunk.is_null(row) ? "" : chunk.value(row).to_string();
      data.end_value_at(data.text.size());
    }
  }
}

/// Finds all the ends first, so that the text is allocated once.
void export_entries(std::span<const Chunk> chunks, std::size_t rows, ArrayData& data) {
  data.offsets.resize(rows + 1);
  std::int32_t* end = data.offsets.data();
  std::size_t bytes = 0;
  for (const Chunk& chunk : chunks) {
    const std::string_view* entries = chunk.dictionary()->entries();
    const auto codes = chunk.cells<std::uint32_t>();
    const std::uint64_t* valid = chunk.validity();
    for (std::size_t row = 0; row < codes.size(); ++row) {
      const std::string_view entry = entries[codes[row]];
      __builtin_prefetch(entry.data());
      bytes += valid == nullptr || test_bit(valid, row) ? entry.size() : 0;
      *++end = static_cast<std::int32_t>(bytes);
    }
  }
  data.text.resize(offset_for(bytes));
  char* const text = data.text.data();
  const std::int32_t* start = data.offsets.data();
  for (const Chunk& chunk : chunks) {
    const std::string_view* entries = chunk.dictionary()->entries();
    for (const std::uint32_t code : chunk.cells<std::uint32_t>()) {
      std::copy_n(entries[code].begin(), start[1] - start[0], text + start[0]);
      ++start;
    }
  }
}

void export_cells(Type type, std::span<const Chunk> chunks, ArrayData& data) {
  data.cells = Chunk::concat(type, chunks);
  visit_width(type, [&]<class T>(T) { data.buffers[1] = data.cells.cells<T>().data(); });
  if (type == Type::Bool) {
    data.bools.resize(words_for(data.cells.size()));
    for (std::size_t row = 0; row < data.cells.size(); ++row) {
      assign_bit(data.bools.data(), row, data.cells.cells<std::int8_t>()[row] != 0);
    }
    data.buffers[1] = data.bools.data();
  }
}

void export_chunks(Type type, std::span<const Chunk> chunks, ArrowArray* out) {
  auto data = std::make_unique<ArrayData>();
  const bool may_have_nulls = std::ranges::any_of(chunks, &Chunk::validity);
  std::size_t size = 0;
  for (const Chunk& chunk : chunks) {
    if (may_have_nulls) {
      data->validity.resize(words_for(size + chunk.size()));
      copy_bits(chunk.validity(), 0, data->validity.data(), size, chunk.size());
    }
    size += chunk.size();
  }
  out->length = static_cast<std::int64_t>(size);
  out->null_count = may_have_nulls ? out->length : 0;
  for (const std::uint64_t word : data->validity) {
    out->null_count -= std::popcount(word);
  }
  data->buffers[0] = out->null_count > 0 ? data->validity.data() : nullptr;
  out->n_buffers = 2;
  if (type.is_vector()) {
    export_lists(type, chunks, *data);
  } else if (type.is_coded() || type == Type::Char) {
    type == Type::Char ? export_chars(chunks, *data) : export_entries(chunks, size, *data);
    data->buffers[1] = data->offsets.data();
    data->buffers[2] = data->text.data();
    out->n_buffers = 3;
  } else {
    export_cells(type, chunks, *data);
  }
  out->buffers = data->buffers.data();
  hand_over(std::move(data), out);
}

} // namespace

void export_schema(const Schema& schema, ArrowSchema* out) {
  *out = {};
  auto data = std::make_unique<SchemaData>();
  for (const Field& field : schema) {
    export_field(field, data->children.add());
  }
  out->format = "+s";
  out->name = "";
  hand_over(std::move(data), out);
}

void export_batch(const Batch& batch, ArrowArray* out) {
  *out = {};
  auto data = std::make_unique<ArrayData>();
  for (const Column& column : batch.columns()) {
    try {
      export_chunks(column.type(), column.chunks(), data->children.add());
    } catch (const Error& error) {
      throw with_context(fmt::format("column '{}'", column.name()), error);
    }
  }
  out->length = static_cast<std::int64_t>(batch.size());
  out->n_buffers = 1;
  out->buffers = data->buffers.data();
  hand_over(std::move(data), out);
}

} // namespace tickgraph
