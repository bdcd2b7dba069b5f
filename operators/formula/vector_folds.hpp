#pragma once

#include "operators/formula/folds.hpp"
#include "operators/formula/rowwise.hpp"
#include "operators/formula/vector_kernel.hpp"

#include <mutex>

namespace tickgraph::formula {

/// Elements of one row: `count` from `first` on, in a chunk for each vector.
struct Piece {
  std::size_t row;
  std::span<const Chunk> elements;
  std::size_t first;
  std::size_t count;
};

/// The whole of each wanted row's vectors. Throws where they differ in size.
std::vector<Vectors::Range> whole_vectors(const KernelInput& input,
                                          std::span<const Vectors> vectors);
/// Reads `ranges` a block at a time, widened to `wide` unless that is `Type::Null`. The first
/// chunk is null wherever any is.
void for_each_piece(std::span<const Vectors> vectors, std::span<const Vectors::Range> ranges,
                    Type wide, const std::function<void(const Piece&)>& visit);
/// The lineage that the row's vectors share, or 0 if they have none or are too short to gain by it.
std::uint64_t shared_lineage(std::span<const Vectors> vectors, std::size_t row);

/// Folds each row's vectors. It remembers where it left each large group, and goes on from there
/// if the group has only grown. The values are added in the same order either way.
template <class Fold> class VectorFold {
public:
  VectorFold(const Fold& initial, Type wide) : initial_(initial), wide_(wide) {}

  Chunk operator()(const KernelInput& input, std::span<const Vectors> vectors) {
    std::vector<Vectors::Range> ranges = whole_vectors(input, vectors);
    std::vector<Fold> folds(input.count, initial_);
    for_each_memory(vectors, ranges,
                    [&](Vectors::Range& range, std::uint64_t lineage, Memory& memory) {
                      for (const Checkpoint& known : memory) {
                        if (known.lineage == lineage && known.size <= range.count) {
                          folds[range.row] = known.fold;
                          range = {range.row, known.size, range.count - known.size};
                          break;
                        }
                      }
                    });
    for_each_piece(vectors, ranges, wide_,
                   [&](const Piece& piece) { add(folds[piece.row], piece); });
    for_each_memory(vectors, ranges,
                    [&](Vectors::Range& range, std::uint64_t lineage, Memory& memory) {
                      const std::size_t size = range.first + range.count;
                      if (std::pair(lineage, size) > std::pair(memory[0].lineage, memory[0].size)) {
                        memory[1] = std::exchange(memory[0], {lineage, size, folds[range.row]});
                      }
                    });
    return RowWriter(input, 0).fill([&](std::size_t row) { return folds[row].result(); });
  }

private:
  using Cell = typename Fold::Cell;

  struct Checkpoint {
    std::uint64_t lineage = 0;
    std::size_t size = 0;
    Fold fold{};
  };
  /// The latest, and the one before for readers of previous values.
  using Memory = std::array<Checkpoint, 2>;

  template <class Visit>
  void for_each_memory(std::span<const Vectors> vectors, std::span<Vectors::Range> ranges,
                       Visit visit) {
    if constexpr (!std::is_same_v<Fold, Median>) {
      const std::scoped_lock lock(mutex_);
      for (Vectors::Range& range : ranges) {
        if (const std::uint64_t lineage = shared_lineage(vectors, range.row)) {
          const GroupRows::Id id = vectors[0].id(range.row);
          memories_.resize(std::max<std::size_t>(memories_.size(), id + 1));
          visit(range, lineage, memories_[id]);
        }
      }
    }
  }

  static void add(Fold& total, const Piece& piece) {
    // A local fold stays in registers.
    Fold fold = std::move(total);
    const Chunk& values = piece.elements[0];
    const std::uint64_t* const valid = values.validity();
    for (std::size_t at = piece.first, end = at + piece.count; at < end; ++at) {
      if (valid != nullptr && !test_bit(valid, at)) {
        continue;
      }
      if constexpr (std::is_same_v<Cell, std::monostate>) {
        fold.add({});
      } else if constexpr (std::is_same_v<Cell, std::string_view>) {
        fold.add(values.text(at));
      } else if constexpr (requires { fold.add(Cell{}); }) {
        fold.add(values.cells<Cell>()[at]);
      } else {
        fold.add(values.cells<Cell>()[at], piece.elements[1].cells<Cell>()[at]);
      }
    }
    total = std::move(fold);
  }

  Fold initial_;
  Type wide_;
  std::mutex mutex_;
  /// By group.
  Array<Memory> memories_;
};

template <class Fold>
NodePtr fold_vectors(const Call& call, Type result, const Fold& initial, Type wide = Type::Null) {
  const auto fold = std::make_shared<VectorFold<Fold>>(initial, wide);
  return run_on_vectors(call, result,
                        [fold](const KernelInput& input, std::span<const Vectors> vectors) {
                          return (*fold)(input, vectors);
                        });
}

} // namespace tickgraph::formula
