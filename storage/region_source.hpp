#pragma once

#include <tickgraph/batch.hpp>

#include <memory>
#include <optional>
#include <span>

namespace tickgraph {

/// What is known of some rows' values without reading them.
struct ValueBounds {
  /// No value but null and NaN lies outside these two, which no row need have. Both are null if
  /// there is no such value.
  Value least;
  Value greatest;
  bool may_have_null = false;
  bool may_have_nan = false;
};

/// Reads one column of one region, from its first row on. For one thread at a time.
class ColumnDecoder {
public:
  struct Rows {
    std::vector<Chunk> blocks;
    /// Their share of the memory of their dictionaries.
    std::size_t entry_bytes = 0;
  };

  virtual ~ColumnDecoder() = default;

  /// The next rows, in chunks of these sizes. After it throws, the decoder is of no more use.
  virtual Rows read(std::span<const std::size_t> sizes) = 0;
};

/// Rows in files, cut into regions whose columns can each be read alone: Parquet's row groups.
/// Reading throws `ErrorKind::BadInput`, naming the file and the column. Threads: any.
class RegionSource {
public:
  /// One column of one region.
  struct Part {
    std::size_t column;
    std::size_t region;
  };

  virtual ~RegionSource() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual const Schema& schema() const = 0;
  /// The rows of each region, in order. None is empty.
  [[nodiscard]] virtual std::span<const std::size_t> region_sizes() const = 0;
  /// How much a table may keep of what it has decoded.
  [[nodiscard]] virtual std::size_t cache_bytes() const = 0;

  /// The decoder must not outlive the source.
  [[nodiscard]] virtual std::unique_ptr<ColumnDecoder> open(Part part) const = 0;
  /// About how much memory its values take.
  [[nodiscard]] virtual std::size_t decoded_bytes(Part part) const = 0;

  // What pushdown asks. Only `dictionary` reads the file.

  /// The value of all its rows, such as a partition's.
  [[nodiscard]] virtual std::optional<Value> constant(Part part) const = 0;
  /// Whether `bounds` is worth asking.
  [[nodiscard]] virtual bool has_statistics(Part part) const = 0;
  [[nodiscard]] virtual std::optional<ValueBounds> bounds(Part part) const = 0;
  /// Whether its values only rise or only fall, with all nulls at one end.
  [[nodiscard]] virtual bool is_sorted(Part part) const = 0;
  [[nodiscard]] virtual bool has_dictionary(Part part) const = 0;
  /// Every value that it may have, null included, unless there are more than `most_entries`.
  [[nodiscard]] virtual std::optional<Chunk> dictionary(Part part,
                                                        std::size_t most_entries) const = 0;
};

using RegionSourcePtr = std::shared_ptr<const RegionSource>;

/// Streams all the rows of some regions.
class RegionReader final : public BatchSource {
public:
  explicit RegionReader(RegionSourcePtr source) : source_(std::move(source)) {}

  [[nodiscard]] std::string name() const override { return source_->name(); }
  [[nodiscard]] const Schema& schema() const override { return source_->schema(); }
  std::optional<Batch> next() override;

  /// For a table that reads on demand in place of streaming. Null once a row has been streamed.
  [[nodiscard]] RegionSourcePtr unread() const { return row_ == 0 ? source_ : nullptr; }

private:
  RegionSourcePtr source_;
  std::vector<std::unique_ptr<ColumnDecoder>> decoders_;
  std::size_t next_region_ = 0;
  std::size_t row_ = 0;
  std::size_t region_end_ = 0;
};

/// The most rows that are decoded at a time.
inline constexpr std::size_t piece_rows = 16 * block_rows;

/// The sizes into which the boundaries of blocks cut the rows from `first` up to `end`.
std::vector<std::size_t> block_sizes(std::size_t first, std::size_t end);

} // namespace tickgraph
