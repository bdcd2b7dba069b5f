#pragma once

#include "base/executor.hpp"
#include "storage/interner.hpp"
#include "storage/table_data.hpp"

namespace tickgraph {

/// The sort keys of some rows, one array for each word. The last word is the row's key.
class KeyWords {
public:
  KeyWords() = default;
  KeyWords(std::size_t words, std::size_t size);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t words() const { return words_.size(); }
  [[nodiscard]] std::uint64_t* operator[](std::size_t word) const {
    return words_[word].data<std::uint64_t>();
  }
  [[nodiscard]] RowKey& row(std::size_t index) const { return words_.back().data<RowKey>()[index]; }

  void copy(std::size_t index, const KeyWords& from, std::size_t from_index) const {
    for (std::size_t word = 0; word < words(); ++word) {
      (*this)[word][index] = from[word][from_index];
    }
  }
  [[nodiscard]] KeyWords take(std::span<const std::uint32_t> indexes) const;

private:
  std::vector<Buffer> words_;
  std::size_t size_ = 0;
};

/// Throws for a column that has no order.
void require_order(const Field& field);

struct SortColumn {
  std::size_t index;
  bool descending;
};

/// Encodes rows as words that compare in the order of a stable sort.
///
/// A number is one word, and a long one more to tell null from its least value. A string is its
/// first eight bytes, which settle most comparisons, and then its code in a dictionary of our own.
class SortKeys {
public:
  /// Throws for a column that has no order.
  SortKeys(TablePtr table, std::vector<SortColumn> columns);

  [[nodiscard]] std::size_t words() const { return kinds_.size(); }
  [[nodiscard]] const std::vector<SortColumn>& columns() const { return columns_; }
  KeyWords encode(const RowSet& rows, Version version, Executor& executor);
  /// For rows from anywhere: `values` has a chunk for each sort column, and `rows` settles ties.
  KeyWords encode(std::span<const Chunk> values, Keys rows);

  [[nodiscard]] bool less(const KeyWords& a, std::size_t a_index, const KeyWords& b,
                          std::size_t b_index) const {
    return less_from(0, a, a_index, b, b_index);
  }
  /// For keys that tie before `word`, which `first_varying_word` gave.
  [[nodiscard]] bool less_from(std::size_t word, const KeyWords& a, std::size_t a_index,
                               const KeyWords& b, std::size_t b_index) const {
    const std::uint64_t first = a[word][a_index];
    const std::uint64_t second = b[word][b_index];
    return first != second ? first < second : less_after(word, a, a_index, b, b_index);
  }
  /// Where to start comparing keys that lie between these two. That word compares as a number.
  [[nodiscard]] std::size_t first_varying_word(const KeyWords& a, std::size_t a_index,
                                               const KeyWords& b, std::size_t b_index) const;
  /// The first index after `first` whose key is below the one before it, or else the size.
  [[nodiscard]] std::size_t end_of_run(const KeyWords& keys, std::size_t first) const;

  /// The indexes of `keys` in ascending order.
  [[nodiscard]] Array<std::uint32_t> order(const KeyWords& keys, Executor& executor) const;
  /// The same for the positions of `rows`, without encoding the words that only comparisons need.
  Array<std::uint32_t> order(const RowSet& rows, Executor& executor);

  /// The strings that it holds, of which a key needs at most `words`.
  [[nodiscard]] std::size_t string_count() const { return strings_->size(); }
  /// Starts an empty dictionary and returns the old one. Every key still in use must be `carried`.
  DictionaryPtr forget_strings();
  /// Where no key outlives its batch of `rows`: forgets the strings once they far outnumber those.
  void end_batch(std::size_t rows);
  void carry(const KeyWords& keys, std::size_t index, const Dictionary& old);

private:
  enum class Kind : std::uint8_t { Number, Code, DescendingCode };

  enum class Use : std::uint8_t { Compare, Order };

  struct Ranks {
    std::vector<Buffer> words;
    /// Of the last word, if the next string may share it.
    std::size_t used_bits = 0;
  };

  [[nodiscard]] bool less_after(std::size_t word, const KeyWords& a, std::size_t a_index,
                                const KeyWords& b, std::size_t b_index) const;
  [[nodiscard]] bool code_less(std::uint64_t a, std::uint64_t b) const;
  KeyWords encode_columns(const RowSet& rows, Version version, Executor& executor, Use use);
  /// With strings as codes of our own dictionary.
  Chunk own(const Chunk& values);
  /// Fills the words of one column, which start at `word`, from `index` on, with `own` values.
  void encode_column(const Chunk& values, bool descending, const KeyWords& keys, std::size_t word,
                     std::size_t index, Use use) const;
  void add_ranks(Ranks& ranks, const std::uint64_t* codes, std::size_t size, bool descending,
                 Executor& executor) const;

  TablePtr table_;
  std::vector<SortColumn> columns_;
  std::vector<Kind> kinds_;
  std::unique_ptr<Interner> strings_ = std::make_unique<Interner>();
  /// By code.
  Array<std::uint64_t> prefixes_;
};

} // namespace tickgraph
