#pragma once

#include "storage/interner.hpp"

#include <functional>
#include <span>

namespace tickgraph {

class CodeFinder;

/// Gives each distinct tuple of key values a small dense id. Null matches null and NaN matches NaN.
///
/// A tuple is packed into words, with strings as dictionary codes, so no string is hashed per row.
/// A single string key needs no hashing at all: its code indexes an array. So does the value
/// of a single integer key, while the values lie close together.
class KeyTable {
public:
  using Id = std::uint32_t;
  static constexpr Id no_id = ~Id{0};

  /// Throws for a column that cannot be a key.
  explicit KeyTable(std::span<const Field> fields);

  /// `keys` has a chunk of `count` rows for each column.
  void find_or_add(std::span<const Chunk> keys, std::size_t count, Id* ids);
  /// The same, but gives `no_id` for a key that is not there.
  /// Threads: any number at once, while none changes the table.
  void find(std::span<const Chunk> keys, std::size_t count, Id* ids) const;
  /// Indexes the keys' strings now, so that no later `find` pauses to do it. Cost: by all of them.
  void prepare_to_find() const;

  /// All ids are below this.
  [[nodiscard]] std::size_t id_bound() const { return in_use_.size(); }
  [[nodiscard]] std::size_t size() const { return in_use_.size() - free_ids_.size(); }
  /// Forgets the other keys, with their strings, and reuses their ids. Cost: by all keys.
  void keep_only(const std::function<bool(Id)>& keep);
  /// `keep_only`, but only once so many keys are dead that each pays a constant share. At most
  /// `live` keys pass `keep`.
  template <class Keep> void sweep(std::size_t live, Keep keep) {
    if (size() > 2 * live + 1024 + id_bound() / 8) {
      keep_only(keep);
    }
  }

private:
  struct KeyColumn {
    Type type;
    std::size_t word;
    std::size_t shift;
    /// What a string key's codes refer to: the first distinct dictionary that arrived, for as long
    /// as no other does, and after that the interner's.
    DictionaryPtr dictionary{};
    std::unique_ptr<Interner> interner{};
    /// For `dictionary`.
    std::shared_ptr<CodeFinder> finder{};
  };

  struct Slot {
    /// The key if it is one word and its nulls, otherwise its hash.
    std::uint64_t tag;
    std::uint32_t nulls;
    Id id;
  };

  Chunk codes_of(KeyColumn& column, const Chunk& strings);
  void own_strings(KeyColumn& column);
  template <class Codes>
  Buffer pack_all(std::span<const Chunk> keys, std::size_t count, Codes codes_at) const;
  void pack(std::size_t index, const Chunk& values, std::uint64_t* packed) const;
  void look_up_codes(const Chunk& codes, Id* ids);
  void find_codes(const Chunk& codes, Id* ids) const;
  /// Chooses between the array and the hash table for integer keys, before `packed` are added.
  void make_room(const std::uint64_t* packed, std::size_t count);
  [[nodiscard]] bool are_values_close() const;
  /// In `ids_by_place_`, whose last place stands for all values outside it.
  [[nodiscard]] std::size_t place_of(const std::uint64_t* key) const;
  /// Returns whether all were there.
  bool find_values(const std::uint64_t* packed, std::size_t count, Id* ids) const;
  /// Gives a key that is absent the id `on_absent(key, slot index)`.
  template <bool OneWord, class OnAbsent>
  void probe(const std::uint64_t* packed, std::size_t count, Id* ids, OnAbsent on_absent) const;
  [[nodiscard]] Slot slot_for(const std::uint64_t* key, Id id) const;
  [[nodiscard]] std::size_t home_of(const Slot& slot) const;
  Id add_key(const std::uint64_t* key);
  void rebuild_index();
  void rebuild_slots();

  std::vector<KeyColumn> columns_;
  /// A packed key is the words of the values, then a bit for each null.
  std::size_t value_words_ = 0;
  std::size_t key_words_ = 0;
  bool by_code_;
  bool is_integer_;

  Array<std::uint64_t> keys_;
  Array<bool> in_use_;
  Array<Id> free_ids_;
  Array<Slot> slots_;
  /// In place of `slots_`: null's id, and then the ids by code, or by value from `first_value_` on.
  Array<Id> ids_by_place_;
  std::uint64_t first_value_ = 0;
  /// Of the words of a single integer key.
  std::uint64_t lowest_ = ~std::uint64_t{0};
  std::uint64_t highest_ = 0;
};

} // namespace tickgraph
