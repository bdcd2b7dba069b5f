#include "operators/keys/tournament.hpp"
#include "operators/merge/merges.hpp"
#include "operators/source/appender.hpp"

#include <numeric>

namespace tickgraph {
namespace {

/// Few enough for the encoded keys of many inputs to stay in the cache.
constexpr std::size_t batch_rows = 1024;
constexpr std::size_t least_part_rows = parallel_rows;
constexpr std::size_t most_parts = 8;
constexpr std::size_t samples_per_part = 32;

/// A position in each input.
using Cut = std::vector<std::size_t>;

/// An input's rows by position.
class Positions {
public:
  /// `start` is the number of rows in the inputs before it.
  Positions(const TableData& table, std::size_t start) : table_(table), start_(start) {
    if (!table.rows().empty() && !table.rows().is_contiguous()) {
      list_ = table.rows().keys();
    }
    first_key_ = table.rows().empty() ? 0 : table.rows().first();
  }

  [[nodiscard]] std::size_t size() const { return table_.rows().size(); }
  /// A number that orders tied rows: by input, and then by position.
  [[nodiscard]] RowKey rank(std::size_t position) const {
    return static_cast<RowKey>(start_ + position);
  }
  [[nodiscard]] Keys keys(std::size_t first, std::size_t count) const {
    return list_.empty() ? Keys::range(first_key_ + static_cast<RowKey>(first), count)
                         : Keys::ascending(std::span(list_).subspan(first, count));
  }
  [[nodiscard]] Chunk read(std::size_t column, Keys rows) const {
    return table_.columns[column]->read(rows, Version::Current);
  }
  [[nodiscard]] std::vector<Chunk> read(std::span<const SortColumn> columns, Keys rows) const {
    std::vector<Chunk> values;
    values.reserve(columns.size());
    for (const SortColumn& column : columns) {
      values.push_back(read(column.index, rows));
    }
    return values;
  }

private:
  const TableData& table_;
  std::size_t start_;
  RowKey first_key_;
  Array<RowKey> list_;
};

/// Cuts the inputs at common keys into parts, which threads merge apart, and copies the cells.
class StaticSortedMerge final : public Appender {
public:
  StaticSortedMerge(const EnvironmentPtr& environment, std::vector<MergeInput> inputs,
                    std::vector<SortColumn> columns)
      : Appender(environment, inputs[0].table->schema, Growth::Static), inputs_(std::move(inputs)),
        columns_(std::move(columns)), order_(inputs_[0].table, columns_) {}

private:
  /// The pieces count from their inputs' first rows.
  using Plan = std::vector<Interleaving>;

  void produce(const Step& /*step*/) override {
    positions_.reserve(inputs_.size());
    for (const MergeInput& input : inputs_) {
      positions_.emplace_back(*input.table, size_);
      size_ += input.table->rows().size();
    }
    const std::vector<Cut> cuts = find_cuts();
    std::vector<Plan> plans(cuts.size() - 1);
    executor().run_if(true, plans.size(), [&](std::size_t part) {
      plans[part] = merge_part(cuts[part], cuts[part + 1]);
    });
    append(gather(plans));
  }

  /// The keys of every `stride`th row of each input.
  KeyWords encode_samples(std::size_t stride) {
    std::vector<std::vector<Chunk>> values(columns_.size());
    Array<RowKey> ranks;
    for (const Positions& input : positions_) {
      for (std::size_t position = 0; position < input.size(); position += stride) {
        const std::vector<Chunk> row = input.read(columns_, input.keys(position, 1));
        for (std::size_t column = 0; column < row.size(); ++column) {
          values[column].push_back(row[column]);
        }
        ranks.push_back(input.rank(position));
      }
    }
    std::vector<Chunk> joined;
    joined.reserve(values.size());
    for (const std::vector<Chunk>& cells : values) {
      joined.push_back(Chunk::concat(cells[0].type(), cells));
    }
    return order_.encode(joined, Keys(ranks));
  }

  /// For each splitter, how many of the input's rows are below it. The searches advance in step,
  /// so that a round is one read. Even in an unsorted input the counts ascend.
  std::vector<std::size_t> count_below(const Positions& input, const KeyWords& splitters) {
    std::vector<std::size_t> counts(splitters.size());
    Array<RowKey> rows(counts.size());
    Array<RowKey> ranks(counts.size());
    for (std::size_t step = std::bit_floor(input.size()); step > 0; step /= 2) {
      for (std::size_t index = 0; index < counts.size(); ++index) {
        const std::size_t position = std::min(counts[index] + step, input.size()) - 1;
        rows[index] = input.keys(position, 1)[0];
        ranks[index] = input.rank(position);
      }
      const KeyWords probes = order_.encode(input.read(columns_, Keys(rows)), Keys(ranks));
      for (std::size_t index = 0; index < counts.size(); ++index) {
        if (counts[index] + step <= input.size() && order_.less(probes, index, splitters, index)) {
          counts[index] += step;
        }
      }
    }
    return counts;
  }

  /// The start, the bounds between the parts, and the end.
  std::vector<Cut> find_cuts() {
    const std::size_t parts = std::clamp<std::size_t>(size_ / least_part_rows, 1, most_parts);
    std::vector<Cut> cuts(parts + 1, Cut(inputs_.size()));
    std::ranges::transform(positions_, cuts.back().begin(), &Positions::size);
    if (parts == 1) {
      return cuts;
    }
    const KeyWords samples = encode_samples(size_ / (parts * samples_per_part));
    const Array<std::uint32_t> sorted = order_.order(samples, executor());
    Array<std::uint32_t> chosen(parts - 1);
    for (std::size_t part = 1; part < parts; ++part) {
      chosen[part - 1] = sorted[part * sorted.size() / parts];
    }
    const KeyWords splitters = samples.take(chosen);
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      const std::vector<std::size_t> counts = count_below(positions_[input], splitters);
      for (std::size_t part = 1; part < parts; ++part) {
        cuts[part][input] = counts[part - 1];
      }
    }
    return cuts;
  }

  [[nodiscard]] Plan merge_part(const Cut& from, const Cut& to) const {
    SortKeys order(inputs_[0].table, columns_);
    Cut fed = from;
    Tournament tournament(order, inputs_.size(), [&](std::size_t input) -> Tournament::Stretch {
      if (fed[input] == to[input]) {
        return {};
      }
      // A batch starts with the last row of the one before, so that every pair of rows is checked.
      const std::size_t overlap = std::min<std::size_t>(fed[input], 1);
      const std::size_t first = fed[input] - overlap;
      const std::size_t count = std::min(batch_rows, to[input] - first);
      const Positions& rows = positions_[input];
      KeyWords keys = order.encode(rows.read(columns_, rows.keys(first, count)),
                                   Keys::range(rows.rank(first), count));
      if (const std::size_t end = order.end_of_run(keys, 0); end < count) {
        fail_unsorted(inputs_[input], columns_, first + end);
      }
      fed[input] = first + count;
      return {std::move(keys), overlap, count};
    });

    Plan plan;
    const std::size_t end = std::reduce(to.begin(), to.end());
    for (std::size_t done = std::reduce(from.begin(), from.end()); done < end;
         done += plan.back().size) {
      // Ending on a block lets the columns adopt the chunks.
      plan.push_back(tournament.next(block_rows - done % block_rows));
      for (Interleaving::Piece& piece : plan.back().pieces) {
        piece.first += from[piece.input];
      }
    }
    return plan;
  }

  /// One column's cells for some parts.
  [[nodiscard]] std::vector<Chunk> gather(std::size_t column, std::span<const Plan> plans) const {
    const bool is_coded = table()->schema[column].type.is_coded();
    ColumnDictionary dictionary;
    for (const Positions& input : positions_) {
      if (is_coded && input.size() > 0) {
        dictionary.prepare_for(input.read(column, input.keys(0, 1)).dictionary());
      }
    }
    std::vector<Chunk> chunks;
    std::vector<Chunk> pieces;
    for (const Plan& plan : plans) {
      for (const Interleaving& merged : plan) {
        pieces.clear();
        for (const auto& [input, first, count] : merged.pieces) {
          pieces.push_back(positions_[input].read(column, positions_[input].keys(first, count)));
          if (is_coded) {
            dictionary.prepare_for(pieces.back().dictionary());
            pieces.back() = dictionary.translate(pieces.back());
          }
        }
        chunks.push_back(merged.apply(pieces));
      }
    }
    return chunks;
  }

  [[nodiscard]] Batch gather(std::span<const Plan> plans) const {
    struct Job {
      std::size_t column;
      std::span<const Plan> plans;
      std::vector<Chunk> chunks{};
    };
    // Strings go into one dictionary, and so are one job. Those long jobs start first.
    const Schema& schema = table()->schema;
    std::vector<Job> jobs;
    for (std::size_t column = 0; column < schema.size(); ++column) {
      if (schema[column].type.is_coded()) {
        jobs.insert(jobs.begin(), {column, plans});
        continue;
      }
      for (const Plan& plan : plans) {
        jobs.push_back({column, {&plan, 1}});
      }
    }
    executor().run_if(size_ >= parallel_rows, jobs.size(), [&](std::size_t index) {
      jobs[index].chunks = gather(jobs[index].column, jobs[index].plans);
    });
    std::vector<std::vector<Chunk>> chunks(schema.size());
    for (Job& job : jobs) {
      std::ranges::move(job.chunks, std::back_inserter(chunks[job.column]));
    }
    std::vector<Column> columns;
    columns.reserve(schema.size());
    for (const Field& field : schema) {
      columns.emplace_back(field.name, field.type, std::move(chunks[columns.size()]));
    }
    return Batch(std::move(columns));
  }

  std::vector<MergeInput> inputs_;
  std::vector<SortColumn> columns_;
  /// For finding the cuts. Each part encodes with one of its own.
  SortKeys order_;
  std::vector<Positions> positions_;
  std::size_t size_ = 0;
};

} // namespace

OperatorPtr make_static_sorted_merge(const EnvironmentPtr& environment,
                                     std::vector<MergeInput> inputs,
                                     std::vector<SortColumn> columns) {
  return std::make_unique<StaticSortedMerge>(environment, std::move(inputs), std::move(columns));
}

} // namespace tickgraph
