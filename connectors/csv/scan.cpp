#include "connectors/csv/scan.hpp"

#include "connectors/arrow_bridge.hpp"
#include "connectors/csv/arrays.hpp"
#include "connectors/csv/survey.hpp"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <mutex>

namespace tickgraph::csv {
namespace {

class OneThread final : public Executor {
public:
  void run(std::size_t count, const std::function<void(std::size_t)>& part) override {
    run_if(false, count, part);
  }
};

/// The rows of one column so far.
struct Output {
  explicit Output(const Field& field)
      : schema(to_arrow(Schema(std::vector{field}))), importer(importer_for(*schema)) {}

  std::shared_ptr<arrow::Schema> schema;
  ArrowImporter importer;
};

struct ScanColumn {
  ColumnPlan plan;
  /// Nothing if its rows are not wanted, or are lost because the plan was wrong.
  std::optional<Output> output{};
};

/// One pass, in waves. Threads parse the blocks of a wave while others, each for its own column,
/// take those of the wave before in order. So a string gets the same code on any machine.
class Scan {
public:
  /// With `evidence`, the plans are guesses that it corrects, and a cell that does not fit only
  /// costs its column's output.
  Scan(const File& file, std::vector<ScanColumn>& columns, std::vector<Evidence>* evidence)
      : file_(file), dialect_(file.layout.dialect(file.options)), nulls_(file.layout, file.options),
        columns_(columns), evidence_(evidence), text_(file.layout.open_text(file)),
        block_bytes_(std::clamp<std::size_t>(dialect_.width << 13, 1 << 18, 1 << 21)) {}

  void run(Executor& executor) {
    const std::size_t most_blocks = std::max<std::size_t>((8 << 20) / block_bytes_, 8);
    std::vector<Block> ready;
    // Small waves at first soon show which columns are text, and need no more looking at.
    for (std::size_t blocks = 1; !ended_ || !ready.empty();
         blocks = std::min(4 * blocks, most_blocks)) {
      std::vector<Block> wave(ended_ ? 0 : blocks);
      std::vector<std::uint8_t> lost(columns_.size());
      const std::size_t takers = ready.empty() ? 0 : columns_.size();
      blocks_cut_ = 0;
      executor.run_if(!ended_ || ready.size() > 1, takers + wave.size(), [&](std::size_t task) {
        if (task < takers) {
          lost[task] = fits([&] { take(ready, task); }) ? 0 : 1;
        } else {
          read_next(wave);
        }
      });
      wave.resize(blocks_cut_);
      learn_from(wave, lost);
      ready = std::move(wave);
    }
    totals_.require_settled(dialect_);
  }

private:
  struct Block {
    /// For each column. An array is null if it was not wanted or did not fit.
    arrow::ArrayDataVector arrays;
    std::vector<Evidence> evidence;
    Totals totals;
    std::exception_ptr failure;
  };

  template <class Action> bool fits(const Action& action) const {
    try {
      action();
      return true;
    } catch (const Error& error) {
      if (evidence_ == nullptr || error.kind() != ErrorKind::BadInput) {
        throw;
      }
      return false;
    }
  }

  /// Each thread cuts the text that it parses, which is then in its cache.
  void read_next(std::vector<Block>& wave) {
    std::unique_lock lock(mutex_);
    if (ended_) {
      return;
    }
    Block& block = wave[blocks_cut_++];
    try {
      ended_ = true; // Also if it fails.
      const std::int64_t line = text_.line();
      const std::string text = take_rows(text_, dialect_, block_bytes_);
      ended_ = text.empty();
      if (ended_) {
        --blocks_cut_;
        return;
      }
      lock.unlock();
      RowBlock rows(text, line, dialect_);
      if (rows.bytes() < text.size()) {
        refuse_open_quote(line + count_lines(text.substr(0, rows.bytes())));
      }
      read(rows, block);
    } catch (...) {
      block.failure = std::current_exception();
    }
  }

  void read(RowBlock& rows, Block& block) const {
    block.totals = rows.totals();
    block.arrays.resize(columns_.size());
    block.evidence.resize(evidence_ != nullptr ? columns_.size() : 0);
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const ScanColumn& column = columns_[index];
      const bool surveys = evidence_ != nullptr && !(*evidence_)[index].is_settled();
      if (!surveys && !column.output) {
        continue;
      }
      const std::span<const Cell> cells = rows.column(column.plan.index);
      ArrayMaker maker(cells, column.plan, nulls_, file_.zone);
      if (surveys) {
        block.evidence[index].given_type = (*evidence_)[index].given_type;
        block.evidence[index].add_block(cells, rows.lines(), maker.usual(), column.plan.field.type,
                                        nulls_, dialect_.quotes_words);
      }
      if (column.output) {
        const auto& type = column.output->schema->field(0)->type();
        fits([&] { block.arrays[index] = std::move(maker).finish(rows.lines(), type); });
      }
    }
  }

  void take(std::vector<Block>& wave, std::size_t index) {
    std::optional<Output>& output = columns_[index].output;
    for (Block& block : wave) {
      if (const auto array = std::move(block.arrays[index]); output) {
        add_rows(output->importer, *arrow::RecordBatch::Make(output->schema, array->length,
                                                             arrow::ArrayDataVector{array}));
      }
    }
  }

  void learn_from(std::vector<Block>& wave, std::vector<std::uint8_t>& lost) {
    for (Block& block : wave) {
      if (block.failure) {
        std::rethrow_exception(block.failure);
      }
      totals_.add(block.totals);
      for (std::size_t index = 0; index < block.evidence.size(); ++index) {
        lost[index] |= block.arrays[index] ? 0 : 1;
        if (Evidence& known = (*evidence_)[index]; !known.is_settled()) {
          known.add(std::move(block.evidence[index]));
        }
      }
      block.evidence = std::vector<Evidence>();
    }
    if (evidence_ == nullptr) {
      return;
    }
    for (ColumnPlan& plan : guess_plans(*evidence_, file_.layout, file_.options)) {
      if (lost[plan.index] != 0 || !plan.reads_like(columns_[plan.index].plan)) {
        ScanColumn& column = columns_[plan.index];
        column = {std::move(plan)};
      }
    }
  }

  const File& file_;
  Dialect dialect_;
  Nulls nulls_;
  std::vector<ScanColumn>& columns_;
  std::vector<Evidence>* evidence_;
  Totals totals_;

  /// Guards the rest during a wave.
  std::mutex mutex_;
  Text text_;
  std::size_t block_bytes_;
  std::size_t blocks_cut_ = 0;
  bool ended_ = false;
};

/// Every column of the file, planned from its first rows.
std::vector<ScanColumn> guess_columns(const File& file, std::vector<Evidence> evidence) {
  constexpr std::size_t sample_rows = 1000;
  const Nulls nulls(file.layout, file.options);
  if (RowReader rows = file.layout.open(file, file.options); rows.next_block()) {
    for (std::size_t index = 0; index < evidence.size(); ++index) {
      const std::span<const Cell> cells = rows.column(index);
      for (std::size_t row = 0; row < std::min(cells.size(), sample_rows); ++row) {
        evidence[index].add(cells[row], rows.lines()[row], nulls, file.layout.quotes_words);
      }
    }
  }
  std::vector<ScanColumn> columns;
  for (ColumnPlan& plan : guess_plans(evidence, file.layout, file.options)) {
    columns.push_back({std::move(plan)});
  }
  return columns;
}

} // namespace

File::File(std::filesystem::path name, CsvOptions given)
    : TextFile(std::move(name), given.encoding), options(std::move(given)) {
  validate(options);
  zone = zone_named(options.time_zone);
  layout = Layout::find(*this, options);
}

std::vector<ColumnPlan> find_plans(const File& file) {
  std::vector<Evidence> evidence = no_evidence(file.layout, file.options);
  std::vector<ScanColumn> columns = guess_columns(file, evidence);
  OneThread executor;
  Scan(file, columns, &evidence).run(executor);
  return plan_columns(evidence, file.layout, file.options);
}

Batch read_all_rows(const File& file, Executor& executor) {
  std::vector<Evidence> evidence = no_evidence(file.layout, file.options);
  std::vector<ScanColumn> guessed = guess_columns(file, evidence);
  for (ScanColumn& column : guessed) {
    column.output.emplace(column.plan.field);
  }
  Scan(file, guessed, &evidence).run(executor);

  const std::vector<ColumnPlan> plans = plan_columns(evidence, file.layout, file.options);
  std::vector<ScanColumn> again;
  for (const ColumnPlan& plan : plans) {
    if (!guessed[plan.index].output) {
      again.push_back({plan, Output(plan.field)});
    }
  }
  if (!again.empty()) {
    Scan(file, again, nullptr).run(executor);
  }
  for (ScanColumn& column : again) {
    guessed[column.plan.index].output = std::move(column.output);
  }
  std::vector<Column> columns;
  columns.reserve(plans.size());
  for (const ColumnPlan& plan : plans) {
    columns.push_back(guessed[plan.index].output.value().importer.take_all().columns()[0]);
  }
  return Batch(std::move(columns));
}

} // namespace tickgraph::csv
