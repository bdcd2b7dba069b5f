#include "operators/keys/key_table.hpp"

#include "base/errors.hpp"
#include "operators/keys/code_finder.hpp"
#include "operators/keys/ordered_word.hpp"
#include "storage/cells.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <array>

namespace tickgraph {
namespace {

constexpr std::size_t prefetch_distance = 32;
constexpr std::uint64_t code_mask = low_bits(32);

using KeyChunks = boost::container::small_vector<Chunk, 4>;

std::size_t bits_of(Type type) { return type.is_floating() ? 64 : 8 * type.width(); }

} // namespace

KeyTable::KeyTable(std::span<const Field> fields)
    : by_code_(fields.size() == 1 && fields[0].type.is_coded()),
      may_use_grid_(!by_code_ && std::ranges::none_of(fields, &Type::is_floating, &Field::type)),
      grid_(may_use_grid_ ? fields.size() : 0) {
  std::size_t used = 0;
  for (const Field& field : fields) {
    if (field.type.is_vector()) {
      fail(ErrorKind::TypeMismatch, "column '{}' is {}, and a vector cannot be a key", field.name,
           field.type.name());
    }
    if (used % 64 + bits_of(field.type) > 64) {
      used = words_for(used) * 64;
    }
    columns_.push_back({field.type, used / 64, used % 64, low_bits(bits_of(field.type))});
    used += bits_of(field.type);
  }
  value_words_ = words_for(used);
  key_words_ = value_words_ + words_for(fields.size());
  rebuild_index();
}

void KeyTable::find_or_add(std::span<const Chunk> keys, std::size_t count, Id* ids) {
  if (columns_.empty()) {
    std::fill_n(ids, count, size() == 0 ? add_key(nullptr) : 0);
    return;
  }
  KeyChunks own;
  for (KeyColumn& column : columns_) {
    const Chunk& values = keys[own.size()];
    own.push_back(column.type.is_coded() ? codes_of(column, values) : values);
  }
  if (by_code_) {
    // A few keys of a large dictionary, as each key of a transform has, do not pay for an array.
    const std::size_t entries = own[0].dictionary()->size();
    const std::size_t affordable = 16 * (size() + count) + 64;
    if (slots_.empty() && entries > 2 * affordable && entries >= ids_by_place_.size()) {
      ids_by_place_ = Array<Id>();
      rebuild_slots();
    } else if (!slots_.empty() && entries <= affordable) {
      slots_ = Array<Slot>();
      rebuild_index();
    }
    if (slots_.empty()) {
      look_up_codes(own[0], ids);
      return;
    }
  }
  if (slots_.empty() && find_on_grid({own.data(), own.size()}, count, ids)) {
    return;
  }
  const Buffer packed = pack_all({own.data(), own.size()}, count);
  if (slots_.empty() && add_on_grid(packed.data<std::uint64_t>(), count, ids)) {
    return;
  }
  const auto add = [this](const std::uint64_t* key, std::size_t at) {
    const Id id = add_key(key);
    note_on_grid(key);
    slots_[at] = slot_for(key, id);
    if (2 * size() > slots_.size()) {
      rebuild_slots();
    }
    return id;
  };
  if (value_words_ == 1) {
    probe<true>(packed.data<std::uint64_t>(), count, ids, add);
  } else {
    probe<false>(packed.data<std::uint64_t>(), count, ids, add);
  }
  if (grid_.suits(size())) {
    rebuild_index();
  }
}

void KeyTable::find(std::span<const Chunk> keys, std::size_t count, Id* ids) const {
  if (size() == 0 || columns_.empty()) {
    std::fill_n(ids, count, size() == 0 ? no_id : 0);
    return;
  }
  KeyChunks own;
  for (const KeyColumn& column : columns_) {
    const Chunk& values = keys[own.size()];
    const bool is_foreign = column.type.is_coded() && values.dictionary() != column.dictionary;
    own.push_back(is_foreign ? column.finder->find(values) : values);
  }
  if (slots_.empty()) {
    if (by_code_) {
      find_codes(own[0], ids);
    } else {
      find_on_grid({own.data(), own.size()}, count, ids);
    }
    return;
  }
  const Buffer packed = pack_all({own.data(), own.size()}, count);
  const auto give_up = [](const std::uint64_t* /*key*/, std::size_t /*at*/) { return no_id; };
  if (value_words_ == 1) {
    probe<true>(packed.data<std::uint64_t>(), count, ids, give_up);
  } else {
    probe<false>(packed.data<std::uint64_t>(), count, ids, give_up);
  }
}

void KeyTable::prepare_to_find() const {
  for (const KeyColumn& column : columns_) {
    if (column.finder) {
      column.finder->prepare();
    }
  }
}

Buffer KeyTable::pack_all(std::span<const Chunk> keys, std::size_t count) const {
  Buffer buffer(count * key_words_ * sizeof(std::uint64_t));
  auto* packed = buffer.data<std::uint64_t>();
  std::fill_n(packed, count * key_words_, 0);
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    pack(index, keys[index], packed);
  }
  return buffer;
}

Chunk KeyTable::codes_of(KeyColumn& column, const Chunk& strings) {
  if (!column.dictionary && strings.dictionary()->is_distinct()) {
    column.dictionary = strings.dictionary();
    column.finder = std::make_shared<CodeFinder>(column.dictionary);
  }
  if (strings.dictionary() == column.dictionary) {
    return strings;
  }
  if (!column.interner) {
    own_strings(column);
    measure_grid();
    rebuild_index();
  }
  return column.interner->recode(strings);
}

/// Moves the strings of the keys in use to a new interner.
void KeyTable::own_strings(KeyColumn& column) {
  auto interner = std::make_unique<Interner>();
  std::array<std::uint64_t*, 256> words; // NOLINT(*-member-init)
  std::array<std::string_view, words.size()> texts;
  std::array<std::uint32_t, words.size()> codes; // NOLINT(*-member-init)
  for (std::size_t id = 0; id < in_use_.size();) {
    std::size_t count = 0;
    for (; id < in_use_.size() && count < words.size(); ++id) {
      if (in_use_[id]) {
        words[count] = &keys_[id * key_words_ + column.word];
        texts[count] =
            (*column.dictionary)[static_cast<std::uint32_t>(*words[count] >> column.shift)];
        ++count;
      }
    }
    interner->intern(std::span(texts).first(count), codes.data());
    for (std::size_t index = 0; index < count; ++index) {
      *words[index] &= ~(code_mask << column.shift);
      *words[index] |= std::uint64_t{codes[index]} << column.shift;
    }
  }
  column.dictionary = interner->dictionary();
  column.interner = std::move(interner);
  column.finder = std::make_shared<CodeFinder>(column.dictionary);
}

void KeyTable::pack(std::size_t index, const Chunk& values, std::uint64_t* packed) const {
  const KeyColumn& column = columns_[index];
  const std::size_t stride = key_words_;
  const std::size_t shift = column.shift;
  const std::uint64_t mask = column.mask;
  std::uint64_t* const words = packed + column.word;
  visit_cell(column.type.is_coded() ? Type::Int : column.type, [&]<class T>(T) {
    const auto cells = values.cells<T>();
    for (std::size_t row = 0; row < cells.size(); ++row) {
      words[row * stride] |= (ordered_word(cells[row]) & mask) << shift;
    }
  });
  for (std::size_t row = 0; values.validity() != nullptr && row < values.size(); ++row) {
    if (values.is_null(row)) {
      words[row * stride] &= ~(mask << shift);
      set_bit(packed + row * stride + value_words_, index);
    }
  }
}

void KeyTable::look_up_codes(const Chunk& codes, Id* ids) {
  ids_by_place_.resize(std::size_t{codes.dictionary()->size()} + 1, no_id);
  Id* const known = ids_by_place_.data();
  const auto cells = codes.cells<std::uint32_t>();
  const auto place_at = [&](std::size_t row) { return codes.is_null(row) ? 0 : cells[row] + 1; };
  // Without a branch, the loads of a large array overlap.
  Id highest = 0;
  if (codes.validity() == nullptr) {
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const Id id = known[cells[row] + 1];
      ids[row] = id;
      highest = std::max(highest, id);
    }
  } else {
    std::fill_n(ids, cells.size(), highest = no_id);
  }
  for (std::size_t row = 0; highest == no_id && row < cells.size(); ++row) {
    if (ids[row] == no_id) {
      const std::uint32_t place = place_at(row);
      if (known[place] == no_id) {
        const std::array<std::uint64_t, 2> key = {place == 0 ? 0 : place - 1, place == 0};
        known[place] = add_key(key.data());
      }
      ids[row] = known[place];
    }
  }
}

void KeyTable::find_codes(const Chunk& codes, Id* ids) const {
  const Id* const known = ids_by_place_.data();
  const std::size_t known_codes = ids_by_place_.size() - 1;
  const auto cells = codes.cells<std::uint32_t>();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const Id id = known[std::min<std::size_t>(cells[row] + 1, known_codes)];
    ids[row] = cells[row] < known_codes ? id : no_id;
  }
  for (std::size_t row = 0; codes.validity() != nullptr && row < cells.size(); ++row) {
    ids[row] = codes.is_null(row) ? known[0] : ids[row];
  }
}

bool KeyTable::find_on_grid(std::span<const Chunk> keys, std::size_t count, Id* ids) const {
  // Short loops overlap more cache misses than one long one. Until the last, `ids` holds places.
  std::fill_n(ids, count, 0);
  for (std::size_t column = 0; column < keys.size(); ++column) {
    grid_.extend(ids, column, keys[column]);
  }
  const Id* const known = ids_by_place_.data();
  Id highest = 0;
  for (Id& id : std::span(ids, count)) {
    id = known[id];
    highest = std::max(highest, id);
  }
  return highest != no_id;
}

bool KeyTable::add_on_grid(const std::uint64_t* packed, std::size_t count, Id* ids) {
  for (std::size_t row = 0; row < count; ++row) {
    if (ids[row] == no_id) {
      note_on_grid(packed + row * key_words_);
    }
  }
  if (!grid_.covers_noted()) {
    rebuild_index();
  }
  for (std::size_t row = 0; slots_.empty() && row < count; ++row) {
    if (ids[row] == no_id) {
      const std::uint64_t* key = packed + row * key_words_;
      Id& id = ids_by_place_[place_of(key)];
      ids[row] = id = id != no_id ? id : add_key(key);
    }
  }
  return slots_.empty();
}

inline std::optional<std::uint64_t> KeyTable::word_of(const std::uint64_t* key,
                                                      std::size_t column) const {
  const KeyColumn& at = columns_[column];
  return test_bit(key + value_words_, column) ? std::nullopt
                                              : std::optional(key[at.word] >> at.shift & at.mask);
}

inline void KeyTable::note_on_grid(const std::uint64_t* key) {
  for (std::size_t column = 0; may_use_grid_ && column < columns_.size(); ++column) {
    if (const auto word = word_of(key, column)) {
      grid_.note(column, *word);
    }
  }
}

inline KeyGrid::Place KeyTable::place_of(const std::uint64_t* key) const {
  KeyGrid::Place place = 0;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    place = grid_.extend(place, column, word_of(key, column));
  }
  return place;
}

inline KeyTable::Slot KeyTable::slot_for(const std::uint64_t* key, Id id) const {
  if (value_words_ == 1) {
    return {key[0], static_cast<std::uint32_t>(key[1]), id};
  }
  // Two words fit too if one is a code or a small number, and then no key need be compared.
  for (std::uint32_t word = 0; value_words_ == 2 && key[2] == 0 && word < 2; ++word) {
    if (const std::uint64_t small = std::rotl(key[word], 1); small >> 30 == 0) {
      return {key[1 - word], static_cast<std::uint32_t>(small) << 2 | (word + 1), id};
    }
  }
  std::uint64_t hash = 0;
  for (std::size_t word = 0; word < key_words_; ++word) {
    hash = mix_bits(hash + key[word]) + word;
  }
  return {hash, 0, id};
}

std::size_t KeyTable::home_of(const Slot& slot) const {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15ULL;
  const std::uint64_t spread = (slot.tag + (std::uint64_t{slot.rest} << 32)) * odd;
  return (spread ^ spread >> 32) * odd >> std::countl_zero(slots_.size() - 1);
}

template <bool OneWord, class OnAbsent>
void KeyTable::probe(const std::uint64_t* packed, std::size_t count, Id* ids,
                     OnAbsent on_absent) const {
  const std::size_t stride = OneWord ? 2 : key_words_;
  const Buffer buffer = OneWord ? Buffer() : Buffer(count * sizeof(Slot));
  Slot* const wanted_slots = buffer.data<Slot>();
  for (std::size_t row = 0; !OneWord && row < count; ++row) {
    wanted_slots[row] = slot_for(packed + row * stride, no_id);
  }
  const auto wanted_at = [&](std::size_t row) {
    const std::uint64_t* key = packed + row * stride;
    return OneWord ? Slot{key[0], static_cast<std::uint32_t>(key[1]), no_id} : wanted_slots[row];
  };
  const auto is_whole = [](const Slot& slot) { return OneWord || slot.rest != 0; };
  for (std::size_t row = 0; row < count; ++row) {
    if (row + prefetch_distance < count) {
      __builtin_prefetch(&slots_[home_of(wanted_at(row + prefetch_distance))]);
      if (const Slot soon = wanted_at(row + prefetch_distance / 2); !is_whole(soon)) {
        const Id id = slots_[home_of(soon)].id;
        __builtin_prefetch(keys_.data() + (id != no_id ? id * stride : 0));
      }
    }
    const std::uint64_t* key = packed + row * stride;
    const Slot wanted = wanted_at(row);
    for (std::size_t at = home_of(wanted);; at = (at + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[at];
      if (slot.id == no_id) [[unlikely]] {
        ids[row] = on_absent(key, at);
        break;
      }
      if (slot.tag == wanted.tag && slot.rest == wanted.rest &&
          (is_whole(wanted) || std::equal(key, key + stride, &keys_[slot.id * stride]))) {
        ids[row] = slot.id;
        break;
      }
    }
  }
}

KeyTable::Id KeyTable::add_key(const std::uint64_t* key) {
  if (free_ids_.empty()) {
    if (in_use_.size() == no_id) {
      fail(ErrorKind::OutOfMemory, "there are more than {} distinct keys", no_id);
    }
    for (std::size_t word = 0; word < key_words_; ++word) {
      keys_.push_back(key[word]);
    }
    in_use_.push_back(true);
    return static_cast<Id>(in_use_.size() - 1);
  }
  const Id id = free_ids_.back();
  free_ids_.pop_back();
  std::copy_n(key, key_words_, keys_.data() + id * key_words_);
  in_use_[id] = true;
  return id;
}

void KeyTable::keep_only(const std::function<bool(Id)>& keep) {
  for (Id id = static_cast<Id>(in_use_.size()); id-- > 0;) {
    if (in_use_[id] && !keep(id)) {
      in_use_[id] = false;
      free_ids_.push_back(id);
    }
  }
  for (KeyColumn& column : columns_) {
    // A shared dictionary that is mostly not ours is let go too, or each rebuild would cost by it.
    if (column.interner || (column.dictionary && column.dictionary->size() > 64 * in_use_.size())) {
      own_strings(column);
    }
  }
  measure_grid();
  rebuild_index();
}

void KeyTable::measure_grid() {
  grid_.forget_noted();
  for (Id id = 0; may_use_grid_ && id < in_use_.size(); ++id) {
    if (in_use_[id]) {
      note_on_grid(keys_.data() + id * key_words_);
    }
  }
}

void KeyTable::rebuild_index() {
  if (by_code_ && slots_.empty()) {
    const DictionaryPtr& dictionary = columns_[0].dictionary;
    ids_by_place_ = Array<Id>(dictionary ? std::size_t{dictionary->size()} + 1 : 0, no_id);
  } else if (grid_.suits(size())) {
    ids_by_place_ = Array<Id>(grid_.lay_out(), no_id);
    slots_ = Array<Slot>();
  } else {
    ids_by_place_ = Array<Id>();
    rebuild_slots();
    return;
  }
  for (Id id = 0; id < in_use_.size(); ++id) {
    const std::uint64_t* key = &keys_[id * key_words_];
    if (in_use_[id]) {
      ids_by_place_[!by_code_ ? place_of(key) : key[1] != 0 ? 0 : key[0] + 1] = id;
    }
  }
}

void KeyTable::rebuild_slots() {
  // Small tables are kept emptier: they fit the cache anyway, and a collision is a missed branch.
  const std::size_t wanted =
      std::max(3 * size(), by_code_ ? 0 : std::min<std::size_t>(16 * size(), 8192));
  slots_ = Array<Slot>(std::bit_ceil(wanted + 16), {0, 0, no_id});
  for (Id id = 0; id < in_use_.size() && !columns_.empty(); ++id) {
    const std::uint64_t* key = &keys_[id * key_words_];
    if (!in_use_[id]) {
      continue;
    }
    const Slot slot = slot_for(key, id);
    std::size_t at = home_of(slot);
    while (slots_[at].id != no_id) {
      at = (at + 1) & (slots_.size() - 1);
    }
    slots_[at] = slot;
  }
}

} // namespace tickgraph
