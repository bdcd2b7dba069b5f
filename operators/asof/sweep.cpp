#include "operators/asof/sweep.hpp"

#include "operators/join/longs.hpp"
#include "operators/keys/ordered_word.hpp"
#include "operators/operator.hpp"
#include "storage/cells.hpp"

#include <numeric>
#include <ranges>

namespace tickgraph {
namespace {

/// Each part starts from a copy of every key's latest row.
constexpr std::size_t most_parts = 8;

using Id = KeyTable::Id;

/// Reads a table a block at a time. To look ahead it reads backwards, with the order of the stamps
/// turned round, so that the sweep always wants the latest row so far.
class Reader {
public:
  Reader(const AsOfSide& side, bool backwards)
      : side_(side), segments_(side.table->rows(), block_rows), backwards_(backwards) {}

  [[nodiscard]] std::size_t blocks() const { return segments_.size(); }
  [[nodiscard]] std::size_t segment_of(std::size_t block) const {
    return backwards_ ? blocks() - 1 - block : block;
  }

  /// The reads below fill their arrays for this block.
  void go_to(std::size_t block) { keys_.emplace(segments_[segment_of(block)]); }
  [[nodiscard]] std::size_t size() const { return keys_->keys().size(); }

  /// False if a stamp is null.
  bool read_stamps() {
    const Chunk values = side_.stamps(keys_->keys());
    const std::uint64_t flip = backwards_ ? all_bits : 0;
    stamps.resize(size());
    visit_cell(values.type(), [&]<class T>(T) {
      std::ranges::transform(values.cells<T>(), stamps.begin(),
                             [flip](T cell) { return ordered_word(cell) ^ flip; });
    });
    turn(stamps);
    for (std::size_t row = 0; values.validity() != nullptr && row < values.size(); ++row) {
      if (values.is_null(row)) {
        return false;
      }
    }
    return true;
  }

  /// Also false unless they ascend from `latest`, which becomes the last of them.
  bool read_ascending_stamps(std::uint64_t& latest) {
    return read_stamps() && std::exchange(latest, stamps.back()) <= stamps.front() &&
           std::ranges::is_sorted(stamps);
  }

  template <class Find> void read_groups(Find find) {
    groups.resize(size());
    find(side_.keys, keys_->keys(), groups.data());
    turn(groups);
  }

  void read_rows() {
    const Keys keys = keys_->keys();
    rows.resize(size());
    if (keys.is_range()) {
      std::iota(rows.begin(), rows.end(), keys[0]);
    } else {
      std::copy_n(keys.list(), keys.size(), rows.begin());
    }
    turn(rows);
  }

  std::uint64_t first_stamp(std::size_t block) {
    go_to(block);
    read_stamps();
    return stamps.front();
  }

  /// Between the table's order and the sweep's.
  template <class Cells> void turn(Cells&& cells) const {
    if (backwards_) {
      std::ranges::reverse(cells);
    }
  }

  Array<std::uint64_t> stamps;
  Array<Id> groups;
  Array<RowKey> rows;

private:
  const AsOfSide& side_;
  Segments segments_;
  bool backwards_;
  std::optional<AllKeys> keys_;
};

/// Some blocks of the left table, which one thread joins.
struct Part {
  std::size_t first_left;
  std::size_t end_left;
  /// The right blocks before this one are all earlier than its rows.
  std::size_t first_right = 0;
  /// The latest row of each key, by id plus one, so that an absent key finds `no_row`.
  Array<RowKey> latest{};
  /// The first stamp of the next part.
  std::uint64_t stamp_limit = all_bits;
};

/// Takes rows of both blocks, from `l` and `r` on, until one of them runs out. Which side is next
/// is as good as random, so each round does the work for both and has no branch.
template <class Precedes>
void interleave(const Reader& left, std::size_t& l, const Reader& right, std::size_t& r,
                std::span<RowKey> latest, RowKey* matches, Precedes precedes) {
  const std::uint64_t* const left_stamps = left.stamps.data();
  const std::uint64_t* const right_stamps = right.stamps.data();
  const Id* const left_groups = left.groups.data();
  const Id* const right_groups = right.groups.data();
  const RowKey* const right_rows = right.rows.data();
  const std::size_t left_size = left.stamps.size();
  const std::size_t right_size = right.stamps.size();
  const std::size_t spare = latest.size() - 1;
  std::size_t at_left = l;
  std::size_t at_right = r;
  while (at_left < left_size && at_right < right_size) {
    const std::size_t takes_right = precedes(right_stamps[at_right], left_stamps[at_left]);
    matches[at_left] = latest[static_cast<Id>(left_groups[at_left] + 1)];
    latest[spare - takes_right * (spare - 1 - right_groups[at_right])] = right_rows[at_right];
    at_right += takes_right;
    at_left += 1 - takes_right;
  }
  l = at_left;
  r = at_right;
}

/// False if the part's stamps do not ascend.
bool join_part(Part& part, Reader left, Reader right, bool takes_equal, const KeyTable& keys,
               std::span<Chunk> results) {
  const auto find = [&](const KeyReader& reader, Keys rows, Id* ids) {
    reader.find(keys, rows, ids);
  };
  // The last cell takes the writes that do not count.
  part.latest.resize(keys.id_bound() + 2, no_row);
  std::size_t next_right = part.first_right;
  std::size_t r = 0;
  std::uint64_t stamp = 0;
  for (std::size_t block = part.first_left; block < part.end_left; ++block) {
    left.go_to(block);
    if (!left.read_ascending_stamps(stamp)) {
      return false;
    }
    left.read_groups(find);
    Chunk& result = results[left.segment_of(block)] = Chunk(Type::Long, left.size());
    const auto matches = result.mutable_cells<RowKey>();
    std::size_t l = 0;
    while (l < matches.size() && (r < right.stamps.size() || next_right < right.blocks())) {
      if (r == right.stamps.size()) {
        right.go_to(next_right++);
        right.read_stamps();
        right.read_groups(find);
        right.read_rows();
        r = 0;
      }
      if (takes_equal) {
        interleave(left, l, right, r, part.latest, matches.data(), std::less_equal());
      } else {
        interleave(left, l, right, r, part.latest, matches.data(), std::less());
      }
    }
    for (; l < matches.size(); ++l) {
      matches[l] = part.latest[static_cast<Id>(left.groups[l] + 1)];
    }
    left.turn(matches);
    null_negatives(result);
  }
  return stamp <= part.stamp_limit;
}

std::vector<Part> cut_parts(Reader left, Reader right) {
  const std::size_t count =
      std::clamp<std::size_t>(left.blocks() * block_rows / parallel_rows, 1, most_parts);
  std::vector<Part> parts;
  parts.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    Part part{index * left.blocks() / count, (index + 1) * left.blocks() / count};
    if (index > 0) {
      const std::uint64_t stamp = parts.back().stamp_limit = left.first_stamp(part.first_left);
      part.first_right = parts.back().first_right;
      for (std::size_t step = std::bit_floor(right.blocks()); step > 0; step /= 2) {
        if (part.first_right + step < right.blocks() &&
            right.first_stamp(part.first_right + step) < stamp) {
          part.first_right += step;
        }
      }
    }
    parts.push_back(std::move(part));
  }
  return parts;
}

/// Adds the right table's keys, and gives each part the latest rows before its start.
void prepare_parts(std::span<Part> parts, Reader right, KeyTable& keys) {
  Array<RowKey> latest;
  for (std::size_t block = 0; block < right.blocks(); ++block) {
    for (; !parts.empty() && parts[0].first_right == block; parts = parts.subspan(1)) {
      parts[0].latest = latest;
    }
    right.go_to(block);
    right.read_groups([&](const KeyReader& reader, Keys rows, Id* ids) {
      reader.find_or_add(keys, rows, Version::Current, ids);
    });
    if (!parts.empty()) {
      right.read_rows();
      latest.resize(keys.id_bound() + 1, no_row);
      for (std::size_t index = 0; index < right.rows.size(); ++index) {
        latest[right.groups[index] + 1] = right.rows[index];
      }
    }
  }
}

bool ascends(Reader table, std::size_t blocks) {
  std::uint64_t stamp = 0;
  for (std::size_t block = 0; block < std::min(blocks, table.blocks()); ++block) {
    table.go_to(block);
    if (!table.read_ascending_stamps(stamp)) {
      return false;
    }
  }
  return true;
}

} // namespace

std::optional<std::vector<Chunk>> sweep(const AsOfSide& left, const AsOfSide& right, AsOfRule rule,
                                        KeyTable& keys, Executor& executor) {
  const Reader lefts(left, rule.looks_ahead);
  const Reader rights(right, rule.looks_ahead);
  // Most tables that are out of order show it at once.
  if (left.table->schema[left.columns.back()].type.is_coded() || !ascends(lefts, 1) ||
      !ascends(rights, 1)) {
    return std::nullopt;
  }
  std::vector<Part> parts = cut_parts(lefts, rights);
  std::atomic<bool> in_order = true;
  executor.run_if(right.table->rows().size() >= parallel_rows, 2, [&](std::size_t job) {
    if (job == 0) {
      prepare_parts(parts, rights, keys);
    } else {
      in_order = ascends(rights, rights.blocks());
    }
  });
  keys.prepare_to_find();
  std::vector<Chunk> results(lefts.blocks());
  executor.run_if(true, parts.size(), [&](std::size_t index) {
    if (in_order && !join_part(parts[index], lefts, rights, rule.takes_equal, keys, results)) {
      in_order = false;
    }
  });
  return in_order ? std::optional(std::move(results)) : std::nullopt;
}

} // namespace tickgraph
