#include "operators/keys/tournament.hpp"
#include "operators/merge/same_columns.hpp"
#include "operators/source/sources.hpp"

#include <deque>

namespace tickgraph {
namespace {

/// Passes on the batches that have rows, once it has checked that their times ascend.
class InTimeOrder final : public BatchSource {
public:
  InTimeOrder(std::unique_ptr<BatchSource> source, const std::string& time)
      : source_(std::move(source)), time_column_(source_->schema().index_of(time)) {}

  [[nodiscard]] std::string name() const override { return source_->name(); }
  [[nodiscard]] const Schema& schema() const override { return source_->schema(); }

  std::optional<Batch> next() override {
    std::optional<Batch> batch = source_->next();
    while (batch && batch->size() == 0) {
      batch = source_->next();
    }
    if (batch) {
      check(batch->columns()[time_column_]);
    }
    return batch;
  }

private:
  void check(const Column& times) {
    for (const Chunk& chunk : times.chunks()) {
      for (const std::int64_t nanos : chunk.cells<std::int64_t>()) {
        const Instant time{Duration(nanos)};
        ++rows_;
        if (time < latest_) {
          fail(ErrorKind::BadInput,
               "{}: row {}: the time in column '{}' runs backwards, from {} to {}; set the "
               "replay's option \"sort\" to true to sort the rows first",
               name(), rows_, times.name(), to_string(latest_), to_string(time));
        }
        latest_ = time;
      }
    }
  }

  std::unique_ptr<BatchSource> source_;
  std::size_t time_column_;
  Instant latest_ = Instant::min();
  std::size_t rows_ = 0;
};

/// The cells of one column that were read and not yet given out.
class Waiting {
public:
  void add(const Column& column) {
    chunks_.insert(chunks_.end(), column.chunks().begin(), column.chunks().end());
  }

  /// Moves the first `count` cells to the end of `taken`.
  void take(std::size_t count, std::vector<Chunk>& taken) {
    while (count > 0) {
      const std::size_t part = std::min(count, chunks_.front().size() - given_);
      taken.push_back(chunks_.front().slice(given_, part));
      count -= part;
      given_ += part;
      if (given_ == chunks_.front().size()) {
        chunks_.pop_front();
        given_ = 0;
      }
    }
  }

private:
  std::deque<Chunk> chunks_;
  /// Of the first chunk.
  std::size_t given_ = 0;
};

class Interleaved final : public BatchSource {
public:
  Interleaved(std::vector<std::unique_ptr<BatchSource>> sources, const std::string& time)
      : time_(time), schema_(sources[0]->schema()),
        order_(std::make_shared<TableData>(TableData{{{time, Type::Instant}}, {}, nullptr}),
               {{0, false}}) {
    for (auto& source : sources) {
      name_ += (name_.empty() ? "" : ", ") + source->name();
      // A file with no rows cannot show the types of its columns, so it has no say in them.
      std::optional<Batch> first = source->next();
      if (!first) {
        continue;
      }
      if (inputs_.empty()) {
        schema_ = source->schema();
      }
      std::vector<std::size_t> columns = same_columns(
          {schema_, (inputs_.empty() ? source : inputs_[0].source)->name()},
          {source->schema(), source->name()},
          R"(the files of a replay must agree, and the option "types" sets those of a CSV file)");
      inputs_.push_back({std::move(source), std::move(columns), std::move(first),
                         std::vector<Waiting>(schema_.size())});
    }
    tournament_.emplace(order_, inputs_.size(), [this](std::size_t input) { return read(input); });
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] const Schema& schema() const override { return schema_; }

  std::optional<Batch> next() override {
    const Interleaving merged = tournament_->next(block_rows);
    if (merged.size == 0) {
      return std::nullopt;
    }
    std::vector<Column> columns;
    columns.reserve(schema_.size());
    for (const Field& field : schema_) {
      std::vector<Chunk> pieces;
      for (const Interleaving::Piece& piece : merged.pieces) {
        inputs_[piece.input].waiting[columns.size()].take(piece.count, pieces);
      }
      columns.emplace_back(field.name, field.type, std::vector{merged.apply(pieces)});
    }
    return Batch(std::move(columns));
  }

private:
  struct Input {
    std::unique_ptr<BatchSource> source;
    /// Its index of each of the result's columns.
    std::vector<std::size_t> columns;
    std::optional<Batch> first_batch;
    std::vector<Waiting> waiting;
  };

  Tournament::Stretch read(std::size_t index) {
    Input& input = inputs_[index];
    const std::optional<Batch> batch =
        input.first_batch ? std::exchange(input.first_batch, {}) : input.source->next();
    if (!batch) {
      return {};
    }
    for (std::size_t column = 0; column < schema_.size(); ++column) {
      input.waiting[column].add(batch->columns()[input.columns[column]]);
    }
    const Chunk times = Chunk::concat(Type::Instant, batch->column(time_).chunks());
    // Ties go to the earlier input. Only one batch of each is in play, so each may count anew.
    const auto first_rank = static_cast<RowKey>(index) << 40;
    return {order_.encode({&times, 1}, Keys::range(first_rank, times.size())), 0, times.size()};
  }

  std::string name_;
  std::string time_;
  Schema schema_;
  std::vector<Input> inputs_;
  SortKeys order_;
  std::optional<Tournament> tournament_;
};

} // namespace

std::unique_ptr<BatchSource> in_time_order(std::vector<std::unique_ptr<BatchSource>> sources,
                                           const std::string& time) {
  for (auto& source : sources) {
    source = std::make_unique<InTimeOrder>(std::move(source), time);
  }
  if (sources.size() == 1) {
    return std::move(sources[0]);
  }
  return std::make_unique<Interleaved>(std::move(sources), time);
}

} // namespace tickgraph
