#include "operators/keys/sort_keys.hpp"

#include "base/errors.hpp"
#include "operators/keys/ordered_word.hpp"
#include "operators/operator.hpp"
#include "storage/cells.hpp"
#include "storage/segments.hpp"
#include "storage/sorting.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <numeric>

namespace tickgraph {
namespace {

/// A code word holds the code plus one.
constexpr std::uint64_t null_code = 0;

bool needs_null_word(Type type) { return type.width() == 8 && !type.is_floating(); }

std::size_t words_of(Type type) { return type.is_coded() || needs_null_word(type) ? 2 : 1; }

std::uint64_t prefix_of(std::string_view text) {
  std::uint64_t prefix = 0;
  for (std::size_t index = 0; index < std::min<std::size_t>(text.size(), 8); ++index) {
    prefix |= std::uint64_t{static_cast<unsigned char>(text[index])} << (56 - 8 * index);
  }
  return prefix;
}

void encode_numbers(const Chunk& values, std::uint64_t flip, std::uint64_t* words,
                    std::uint64_t* null_words) {
  visit_cell(values.type(), [&]<class T>(T) {
    std::ranges::transform(values.cells<T>(), words,
                           [flip](T cell) { return ordered_word(cell) ^ flip; });
  });
  if (null_words != nullptr) {
    std::fill_n(null_words, values.size(), 1 ^ flip);
  }
  for (std::size_t row = 0; values.validity() != nullptr && row < values.size(); ++row) {
    if (values.is_null(row)) {
      words[row] = flip;
      (null_words != nullptr ? null_words : words)[row] = flip;
    }
  }
}

} // namespace

KeyWords::KeyWords(std::size_t words, std::size_t size) : size_(size) {
  words_.reserve(words);
  for (std::size_t word = 0; word < words; ++word) {
    words_.emplace_back(size * sizeof(std::uint64_t));
  }
}

KeyWords KeyWords::take(std::span<const std::uint32_t> indexes) const {
  KeyWords taken(words(), indexes.size());
  for (std::size_t word = 0; word < words(); ++word) {
    std::ranges::transform(indexes, taken[word],
                           [from = (*this)[word]](auto index) { return from[index]; });
  }
  return taken;
}

void require_order(const Field& field) {
  if (field.type.is_vector()) {
    fail(ErrorKind::TypeMismatch, "column '{}' is {}, and vectors have no order", field.name,
         field.type.name());
  }
}

SortKeys::SortKeys(TablePtr table, std::vector<SortColumn> columns)
    : table_(std::move(table)), columns_(std::move(columns)) {
  for (const SortColumn& column : columns_) {
    const Field& field = table_->schema[column.index];
    require_order(field);
    kinds_.push_back(Kind::Number);
    if (field.type.is_coded()) {
      kinds_.push_back(column.descending ? Kind::DescendingCode : Kind::Code);
    } else if (needs_null_word(field.type)) {
      kinds_.push_back(Kind::Number);
    }
  }
  kinds_.push_back(Kind::Number);
}

KeyWords SortKeys::encode(const RowSet& rows, Version version, Executor& executor) {
  KeyWords keys = encode_columns(rows, version, executor, Use::Compare);
  std::size_t done = 0;
  for_each_run(rows, [&](Keys run) {
    run.copy_to(&keys.row(done));
    done += run.size();
  });
  return keys;
}

KeyWords SortKeys::encode_columns(const RowSet& rows, Version version, Executor& executor,
                                  Use use) {
  if (rows.empty()) {
    return {};
  }
  KeyWords keys(words(), rows.size());
  const bool large = rows.size() >= parallel_rows;
  std::size_t word = 0;
  for (const SortColumn& column : columns_) {
    const ColumnPtr& source = table_->columns[column.index];
    std::vector<Chunk> chunks =
        std::move(read_all({&source, 1}, rows, version, executor, large)[0]);
    std::ranges::transform(chunks, chunks.begin(),
                           [this](const Chunk& chunk) { return own(chunk); });
    std::vector<std::size_t> starts(chunks.size());
    std::transform_exclusive_scan(chunks.begin(), chunks.end(), starts.begin(), std::size_t{0},
                                  std::plus(), std::mem_fn(&Chunk::size));
    // Neighbours share a page, which each thread would otherwise wait to have cleared.
    constexpr std::size_t together = 64;
    executor.run_if(large, divide_up(chunks.size(), together), [&](std::size_t part) {
      for (std::size_t index = part * together;
           index < std::min(chunks.size(), (part + 1) * together); ++index) {
        encode_column(chunks[index], column.descending, keys, word, starts[index], use);
      }
    });
    word += words_of(source->type());
  }
  return keys;
}

KeyWords SortKeys::encode(std::span<const Chunk> values, Keys rows) {
  KeyWords keys(words(), rows.size());
  std::size_t word = 0;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    encode_column(own(values[column]), columns_[column].descending, keys, word, 0, Use::Compare);
    word += words_of(values[column].type());
  }
  rows.copy_to(&keys.row(0));
  return keys;
}

Chunk SortKeys::own(const Chunk& values) {
  if (!values.type().is_coded()) {
    return values;
  }
  Chunk recoded = strings_->recode(values);
  while (prefixes_.size() < strings_->size()) {
    prefixes_.push_back(
        prefix_of((*recoded.dictionary())[static_cast<std::uint32_t>(prefixes_.size())]));
  }
  return recoded;
}

void SortKeys::encode_column(const Chunk& values, bool descending, const KeyWords& keys,
                             std::size_t word, std::size_t index, Use use) const {
  const std::uint64_t flip = descending ? all_bits : 0;
  std::uint64_t* const first = keys[word] + index;
  std::uint64_t* const second = keys[word + 1] + index;
  if (!values.type().is_coded()) {
    encode_numbers(values, flip, first, needs_null_word(values.type()) ? second : nullptr);
    return;
  }
  const auto codes = values.cells<std::uint32_t>();
  std::ranges::transform(codes, second, [](std::uint64_t code) { return code + 1; });
  for (std::size_t row = 0; values.validity() != nullptr && row < codes.size(); ++row) {
    second[row] = values.is_null(row) ? null_code : second[row];
  }
  if (use == Use::Compare) {
    std::ranges::transform(codes, first, [&](auto code) { return prefixes_[code] ^ flip; });
  }
}

bool SortKeys::code_less(std::uint64_t a, std::uint64_t b) const {
  if (a == null_code || b == null_code) {
    return b != null_code;
  }
  const std::string_view* entries = strings_->entries();
  return entries[a - 1] < entries[b - 1];
}

std::size_t SortKeys::first_varying_word(const KeyWords& a, std::size_t a_index, const KeyWords& b,
                                         std::size_t b_index) const {
  std::size_t word = 0;
  while (word + 1 < words() && a[word][a_index] == b[word][b_index]) {
    ++word;
  }
  return kinds_[word] == Kind::Number ? word : word - 1;
}

std::size_t SortKeys::end_of_run(const KeyWords& keys, std::size_t first) const {
  // A stretch at a time, so as to skip the leading words that do not vary in it.
  constexpr std::size_t stretch = 256;
  for (; first + 1 < keys.size(); first += stretch) {
    const std::size_t last = std::min(first + stretch, keys.size() - 1);
    const std::size_t ends_differ = first_varying_word(keys, first, keys, last);
    std::size_t word = 0;
    while (word < ends_differ &&
           std::equal(keys[word] + first, keys[word] + last, keys[word] + first + 1)) {
      ++word;
    }
    word -= kinds_[word] == Kind::Number ? 0 : 1;
    const std::uint64_t* const leading = keys[word];
    for (std::size_t index = first; index < last; ++index) {
      if (leading[index] >= leading[index + 1] && less_from(word, keys, index + 1, keys, index)) {
        return index + 1;
      }
    }
  }
  return keys.size();
}

bool SortKeys::less_after(std::size_t word, const KeyWords& a, std::size_t a_index,
                          const KeyWords& b, std::size_t b_index) const {
  while (++word < kinds_.size()) {
    const std::uint64_t first = a[word][a_index];
    const std::uint64_t second = b[word][b_index];
    if (first != second) {
      return kinds_[word] == Kind::Number
                 ? first < second
                 : code_less(first, second) == (kinds_[word] == Kind::Code);
    }
  }
  return false;
}

/// Ranks these strings among themselves: each distinct one is compared, not each row. Strings that
/// follow each other share a word while it has room, which saves a round of sorting.
void SortKeys::add_ranks(Ranks& ranks, const std::uint64_t* codes, std::size_t size,
                         bool descending, Executor& executor) const {
  // An array over all codes would make a small batch cost by the table.
  const bool by_array = strings_->size() <= 8 * size;
  Array<std::uint32_t> rank_array(by_array ? strings_->size() + 1 : 0);
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> rank_map;
  const auto rank_of = [&](std::uint64_t code) -> std::uint32_t& {
    return by_array ? rank_array[code] : rank_map[code];
  };

  Array<std::uint64_t> distinct;
  Array<std::uint64_t> prefixes;
  for (const std::uint64_t code : std::span(codes, size)) {
    if (std::exchange(rank_of(code), 1) == 0) {
      distinct.push_back(code);
      prefixes.push_back(code == null_code ? 0 : prefixes_[code - 1]);
    }
  }
  Array<std::uint32_t> order =
      sorted_order(std::array<const std::uint64_t*, 1>{prefixes.data()}, distinct.size(), executor);
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::find_if(first, order.end(),
                                  [&](auto other) { return prefixes[other] != prefixes[*first]; });
    std::sort(first, end, [&](auto a, auto b) { return code_less(distinct[a], distinct[b]); });
    first = end;
  }
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    rank_of(distinct[order[rank]]) =
        static_cast<std::uint32_t>(descending ? order.size() - rank : rank);
  }
  const std::size_t bits = std::bit_width(order.size());
  const std::uint64_t* const before = ranks.used_bits > 0 && ranks.used_bits + bits <= 64
                                          ? ranks.words.back().data<std::uint64_t>()
                                          : nullptr;
  if (before == nullptr) {
    ranks.words.emplace_back(size * sizeof(std::uint64_t));
    ranks.used_bits = 0;
  }
  ranks.used_bits += bits;
  auto* const words = ranks.words.back().data<std::uint64_t>();
  executor.run_if(by_array, divide_up(size, parallel_rows), [&](std::size_t part) {
    for (std::size_t row = part * parallel_rows; row < std::min(size, (part + 1) * parallel_rows);
         ++row) {
      words[row] = (before != nullptr ? before[row] << bits : 0) | rank_of(codes[row]);
    }
  });
}

Array<std::uint32_t> SortKeys::order(const KeyWords& keys, Executor& executor) const {
  if (keys.size() <= 1) {
    return Array<std::uint32_t>(keys.size());
  }
  Ranks ranks;
  std::vector<const std::uint64_t*> arrays;
  // Rows are encoded in key order, so the index settles ties in place of the last word.
  for (std::size_t word = 0; word + 1 < words(); ++word) {
    if (kinds_[word + 1] == Kind::Number) {
      arrays.push_back(keys[word]);
      ranks.used_bits = 0;
      continue;
    }
    ++word; // A string's rank stands for its prefix too.
    add_ranks(ranks, keys[word], keys.size(), kinds_[word] == Kind::DescendingCode, executor);
    if (const auto* ranked = ranks.words.back().data<std::uint64_t>();
        arrays.empty() || arrays.back() != ranked) {
      arrays.push_back(ranked);
    }
  }
  return sorted_order(arrays, keys.size(), executor);
}

Array<std::uint32_t> SortKeys::order(const RowSet& rows, Executor& executor) {
  return order(encode_columns(rows, Version::Current, executor, Use::Order), executor);
}

void SortKeys::end_batch(std::size_t rows) {
  if (string_count() > 8 * rows + block_rows) {
    forget_strings();
  }
}

DictionaryPtr SortKeys::forget_strings() {
  prefixes_ = Array<std::uint64_t>();
  return std::exchange(strings_, std::make_unique<Interner>())->dictionary();
}

void SortKeys::carry(const KeyWords& keys, std::size_t index, const Dictionary& old) {
  for (std::size_t word = 0; word < words(); ++word) {
    std::uint64_t& code = keys[word][index];
    if (kinds_[word] != Kind::Number && code != null_code) {
      code = std::uint64_t{strings_->intern(old[static_cast<std::uint32_t>(code - 1)])} + 1;
    }
  }
}

} // namespace tickgraph
