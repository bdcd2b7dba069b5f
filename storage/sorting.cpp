#include "storage/sorting.hpp"

#include "base/errors.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace tickgraph {
namespace {

constexpr std::size_t few_items = 24;
constexpr std::size_t many_items = 1 << 16;
constexpr std::size_t bucket_count = 16;
constexpr std::size_t samples_per_bucket = 32;

void sort_words(std::span<std::uint64_t> words) {
  if (std::ranges::is_sorted(words)) {
    return;
  }
  if (words.size() <= few_items) {
    // An insertion sort by minima and maxima has no branch to mispredict.
    for (std::size_t end = 1; end < words.size(); ++end) {
      std::uint64_t carried = words[end];
      for (std::uint64_t& word : words.first(end)) {
        const std::uint64_t larger = std::max(word, carried);
        word ^= carried ^ larger;
        carried = larger;
      }
      words[end] = carried;
    }
    return;
  }
  thread_local const hwy::Sorter sorter;
  sorter(words.data(), words.size(), hwy::SortAscending());
}

/// Sorts items that pack an index under as many leading bits of a word as fit, so that the SIMD
/// sort moves plain 64-bit numbers, and then sorts each run of ties by what was left out.
class PackedSort {
public:
  PackedSort(std::span<const std::uint64_t* const> words, std::size_t size)
      : words_(words), index_bits_(std::bit_width(size)) {}

  /// How one round packs its word.
  struct Round {
    std::size_t word;
    std::uint64_t least;
    std::size_t dropped_bits;
  };

  [[nodiscard]] std::uint32_t index_of(std::uint64_t item) const {
    return static_cast<std::uint32_t>(item & low_bits(index_bits_));
  }
  [[nodiscard]] std::uint64_t prefix_of(std::uint64_t item) const { return item >> index_bits_; }

  [[nodiscard]] Round plan(std::size_t word, std::uint64_t least, std::uint64_t most) const {
    const std::size_t needed = std::bit_width(most - least) + index_bits_;
    return {word, least, needed > 64 ? needed - 64 : 0};
  }

  [[nodiscard]] std::uint64_t pack(const Round& round, std::uint32_t index) const {
    return (words_[round.word][index] - round.least) >> round.dropped_bits << index_bits_ | index;
  }

  /// `items` are in index order, and tie on all the words before `word`.
  void sort_from(std::span<std::uint64_t> items, std::size_t word) const {
    if (word == words_.size() || items.empty()) {
      return;
    }
    if (items.size() <= few_items && word + 1 < words_.size()) {
      sort_by_comparing(items, word);
      return;
    }
    std::uint64_t least = all_bits;
    std::uint64_t most = 0;
    for (const std::uint64_t item : items) {
      least = std::min(least, words_[word][index_of(item)]);
      most = std::max(most, words_[word][index_of(item)]);
    }
    const Round round = plan(word, least, most);
    for (std::uint64_t& item : items) {
      item = pack(round, index_of(item));
    }
    sort_packed(items, round);
  }

  void sort_packed(std::span<std::uint64_t> items, const Round& round) const {
    sort_words(items);
    const std::size_t next_word = round.dropped_bits > 0 ? round.word : round.word + 1;
    for (std::size_t first = 0, end = 1; next_word < words_.size() && first < items.size();
         first = end++) {
      while (end < items.size() && prefix_of(items[end]) == prefix_of(items[first])) {
        ++end;
      }
      if (end - first > 1) {
        sort_from(items.subspan(first, end - first), next_word);
      }
    }
  }

private:
  void sort_by_comparing(std::span<std::uint64_t> items, std::size_t word) const {
    std::ranges::sort(
        items,
        [&](std::uint32_t a, std::uint32_t b) {
          for (const std::uint64_t* values : words_.subspan(word)) {
            if (values[a] != values[b]) {
              return values[a] < values[b];
            }
          }
          return a < b;
        },
        [this](std::uint64_t item) { return index_of(item); });
  }

  std::span<const std::uint64_t* const> words_;
  std::size_t index_bits_;
};

/// Deals the items into buckets between sampled splitters, which threads then sort apart.
void sort_in_buckets(const PackedSort& sort, const std::uint64_t* first_word,
                     std::span<std::uint32_t> order, Executor& executor) {
  const std::size_t size = order.size();
  const std::size_t segments = divide_up(size, many_items);
  const auto for_each_segment = [&](const auto& visit) {
    executor.run(segments, [&](std::size_t segment) {
      visit(segment, static_cast<std::uint32_t>(segment * many_items),
            static_cast<std::uint32_t>(std::min(size, (segment + 1) * many_items)));
    });
  };
  std::vector<std::uint64_t> extremes(2 * segments);
  for_each_segment([&](std::size_t segment, std::uint32_t first, std::uint32_t end) {
    std::uint64_t least = all_bits;
    std::uint64_t most = 0;
    for (std::uint32_t index = first; index < end; ++index) {
      least = std::min(least, first_word[index]);
      most = std::max(most, first_word[index]);
    }
    extremes[2 * segment] = least;
    extremes[2 * segment + 1] = most;
  });
  const PackedSort::Round round =
      sort.plan(0, std::ranges::min(extremes), std::ranges::max(extremes));

  std::array<std::uint64_t, bucket_count * samples_per_bucket> samples{};
  for (std::size_t sample = 0; sample < samples.size(); ++sample) {
    samples[sample] =
        sort.prefix_of(sort.pack(round, static_cast<std::uint32_t>(mix_bits(sample) % size)));
  }
  sort_words(samples);
  const auto bucket_of = [&](std::uint64_t item) {
    std::size_t bucket = 0;
    for (std::size_t step = bucket_count / 2; step > 0; step /= 2) {
      bucket +=
          step * std::size_t{samples[(bucket + step) * samples_per_bucket] <= sort.prefix_of(item)};
    }
    return bucket;
  };

  // Until the items are dealt, `order` holds their buckets.
  using Places = std::array<std::size_t, bucket_count>;
  std::vector<Places> places(segments);
  for_each_segment([&](std::size_t segment, std::uint32_t first, std::uint32_t end) {
    Places counts{};
    for (std::uint32_t index = first; index < end; ++index) {
      order[index] = static_cast<std::uint32_t>(bucket_of(sort.pack(round, index)));
      ++counts[order[index]];
    }
    places[segment] = counts;
  });
  std::array<std::size_t, bucket_count + 1> starts{};
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    starts[bucket + 1] = starts[bucket];
    for (Places& segment : places) {
      segment[bucket] = std::exchange(starts[bucket + 1], starts[bucket + 1] + segment[bucket]);
    }
  }
  const Buffer buffer(size * sizeof(std::uint64_t));
  const std::span items(buffer.data<std::uint64_t>(), size);
  for_each_segment([&](std::size_t segment, std::uint32_t first, std::uint32_t end) {
    Places next = places[segment];
    for (std::uint32_t index = first; index < end; ++index) {
      items[next[order[index]]++] = sort.pack(round, index);
    }
  });
  executor.run(bucket_count, [&](std::size_t bucket) {
    const auto part = items.subspan(starts[bucket], starts[bucket + 1] - starts[bucket]);
    sort.sort_packed(part, round);
    std::ranges::transform(part, order.data() + starts[bucket],
                           [&](auto item) { return sort.index_of(item); });
  });
}

} // namespace

Array<std::uint32_t> sorted_order(std::span<const std::uint64_t* const> words, std::size_t size,
                                  Executor& executor) {
  if (size > std::numeric_limits<std::uint32_t>::max()) {
    fail(ErrorKind::InvalidArgument, "cannot sort {} rows at once; the limit is {}", size,
         std::numeric_limits<std::uint32_t>::max());
  }
  const PackedSort sort(words, size);
  Array<std::uint32_t> order(size);
  if (size > many_items) {
    sort_in_buckets(sort, words[0], order, executor);
    return order;
  }
  Array<std::uint64_t> items(size);
  std::iota(items.begin(), items.end(), 0);
  sort.sort_from(items, 0);
  std::ranges::transform(items, order.begin(), [&](auto item) { return sort.index_of(item); });
  return order;
}

RowSet row_set_of_unsorted(std::span<RowKey> keys) {
  sort_words({reinterpret_cast<std::uint64_t*>(keys.data()), keys.size()});
  return RowSet::of(keys);
}

} // namespace tickgraph
