#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"
#include "connectors/column_names.hpp"
#include "connectors/parquet/decoders.hpp"
#include "connectors/parquet/metadata.hpp"
#include "connectors/parquet/partitions.hpp"
#include "connectors/parquet/reading.hpp"

#include <tickgraph/connectors.hpp>

#include <parquet/metadata.h>

#include <deque>
#include <set>

namespace tickgraph {
namespace {

/// The row groups of one or more files. Their columns are matched by name.
class ParquetSource final : public RegionSource {
public:
  ParquetSource(std::filesystem::path path, const ParquetOptions& options)
      : path_(std::move(path)), cache_bytes_(options.cache_bytes) {
    Partitions partitions(path_);
    files_.reserve(partitions.files.size());
    for (const std::filesystem::path& file : partitions.files) {
      files_.emplace_back(file);
      add_columns(partitions.files.size());
      add_regions();
    }
    for (Partitions::Key& key : partitions.keys) {
      add_key(std::move(key));
    }
    choose_columns(options.columns);
  }

  [[nodiscard]] std::string name() const override { return path_.string(); }
  [[nodiscard]] const Schema& schema() const override { return schema_; }
  [[nodiscard]] std::span<const std::size_t> region_sizes() const override { return sizes_; }
  [[nodiscard]] std::size_t cache_bytes() const override { return cache_bytes_; }

  [[nodiscard]] std::unique_ptr<ColumnDecoder> open(Part part) const override {
    const std::string& name = schema_[part.column].name;
    if (const std::string& refusal = columns_[part.column].refusal; !refusal.empty()) {
      fail(ErrorKind::BadInput,
           "{}: column '{}': {}; drop it, or list the others in the option 'columns'",
           path_.string(), name, refusal);
    }
    if (const auto chunk = chunk_of(part)) {
      return open_decoder(*chunk, schema_[part.column], regions_[part.region].first_row,
                          strings_[part.column]);
    }
    return constant_decoder(constant(part).value(), strings_[part.column]);
  }

  [[nodiscard]] std::size_t decoded_bytes(Part part) const override {
    const auto chunk = chunk_of(part);
    return chunk ? decoded_bytes_of(*chunk)
                 : sizes_[part.region] * schema_[part.column].type.width();
  }

  [[nodiscard]] std::optional<Value> constant(Part part) const override {
    const SourceColumn& column = columns_[part.column];
    const std::size_t file = regions_[part.region].file;
    if (column.in_files[file] != nullptr || !column.refusal.empty()) {
      return std::nullopt;
    }
    return column.values.empty() ? Value::null(column.type) : column.values[file];
  }

  [[nodiscard]] bool has_statistics(Part part) const override {
    const auto chunk = chunk_of(part);
    return chunk && is_summarized(*chunk);
  }

  [[nodiscard]] std::optional<ValueBounds> bounds(Part part) const override {
    const auto chunk = chunk_of(part);
    return chunk ? bounds_of(*chunk) : std::nullopt;
  }

  [[nodiscard]] bool is_sorted(Part part) const override {
    const auto chunk = chunk_of(part);
    return chunk && is_declared_sorted(*chunk);
  }

  [[nodiscard]] bool has_dictionary(Part part) const override {
    const auto chunk = chunk_of(part);
    return chunk && is_dictionary_coded(*chunk);
  }

  [[nodiscard]] std::optional<Chunk> dictionary(Part part,
                                                std::size_t most_entries) const override {
    const auto chunk = chunk_of(part);
    if (!chunk || !is_dictionary_coded(*chunk)) {
      return std::nullopt;
    }
    return reading(chunk->file, schema_[part.column].name, 0,
                   [&] { return dictionary_of(*chunk, most_entries); });
  }

private:
  struct SourceColumn {
    std::string name;
    Type type;
    /// Null for a file that lacks it.
    std::vector<const FileColumn*> in_files;
    /// Of a partition's key, for each file.
    std::vector<Value> values{};
    std::string refusal{};
    /// Whether the files so far have only lists of nulls.
    bool has_untyped_elements = false;
  };

  struct Region {
    std::size_t file;
    int group;
    /// In its file.
    std::size_t first_row;
  };

  /// Of the last file so far.
  void add_columns(std::size_t file_count) {
    const ParquetFile& file = files_.back();
    std::map<std::string_view, std::size_t> repeats;
    for (const FileColumn& found : file.columns()) {
      const auto [known, is_new] =
          by_name_.try_emplace({found.name, repeats[found.name]++}, columns_.size());
      if (is_new) {
        columns_.push_back({found.name, Type::Null, std::vector<const FileColumn*>(file_count)});
      }
      SourceColumn& column = columns_[known->second];
      if (found.type == Type::Null) {
        continue;
      }
      column.in_files[files_.size() - 1] = &found;
      if (column.type == Type::Null || (column.has_untyped_elements && found.type.is_vector())) {
        column.type = found.type;
        column.has_untyped_elements = found.has_untyped_elements;
      }
      const bool gives_way = found.has_untyped_elements && column.type.is_vector();
      if (!found.refusal.empty()) {
        column.refusal = found.refusal;
      } else if (found.type != column.type && !gives_way && column.refusal.empty()) {
        column.refusal = fmt::format("it is {} in {}, but {} in the files before it",
                                     found.type.name(), file.path().string(), column.type.name());
      }
    }
  }

  /// Some writers also leave the column in the files, where it has its proper type.
  void add_key(Partitions::Key key) {
    const auto column = std::ranges::find(columns_, key.name, &SourceColumn::name);
    if (column == columns_.end()) {
      columns_.push_back({key.name, key.type, std::vector<const FileColumn*>(files_.size()),
                          std::move(key.values)});
    } else if (column->type == key.type || column->type == Type::Null) {
      column->type = key.type;
      column->values = std::move(key.values);
    } else if (column->type == Type::String) {
      for (const Value& value : key.values) {
        column->values.push_back(value.is_null() ? Value::null(Type::String) : value.to_string());
      }
    } else {
      for (std::size_t file = 0; file < files_.size(); ++file) {
        if (column->in_files[file] == nullptr && !key.values[file].is_null()) {
          column->refusal = fmt::format("it is {} in some files, but {} in the names of folders",
                                        column->type.name(), key.type.name());
        }
      }
    }
  }

  void add_regions() {
    const parquet::FileMetaData& metadata = files_.back().metadata();
    std::size_t first_row = 0;
    for (int group = 0; group < metadata.num_row_groups(); ++group) {
      const std::int64_t rows = metadata.RowGroup(group)->num_rows();
      if (rows < 0 || static_cast<std::size_t>(rows) > most_rows - rows_) {
        fail(ErrorKind::BadInput, "{}: row group {} claims {} rows, and a table may have {} in all",
             files_.back().path().string(), group + 1, rows, most_rows);
      }
      if (rows > 0) {
        regions_.push_back({files_.size() - 1, group, first_row});
        first_row += sizes_.emplace_back(rows);
        rows_ += sizes_.back();
      }
    }
  }

  void choose_columns(const std::vector<std::string>& wanted) {
    std::vector<std::string> in_files(columns_.size());
    std::ranges::transform(columns_, in_files.begin(), &SourceColumn::name);
    const ColumnNames names(in_files);
    std::set<std::size_t> chosen;
    try {
      for (const std::string& name : wanted) {
        chosen.insert(names.index_of(name));
      }
    } catch (...) {
      throw error_in(path_);
    }
    std::vector<SourceColumn> all = std::exchange(columns_, {});
    std::vector<Field> fields;
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (chosen.empty() || chosen.contains(index)) {
        SourceColumn& column = columns_.emplace_back(std::move(all[index]));
        column.type = column.type == Type::Null ? Type::String : column.type;
        fields.push_back({names.usable()[index], column.type});
      }
    }
    schema_ = std::move(fields);
    strings_.resize(columns_.size());
  }

  /// Nothing where the file has no values of the column that can be read.
  [[nodiscard]] std::optional<ColumnChunk> chunk_of(Part part) const {
    const SourceColumn& column = columns_[part.column];
    const Region& region = regions_[part.region];
    if (column.in_files[region.file] == nullptr || !column.refusal.empty()) {
      return std::nullopt;
    }
    return ColumnChunk{files_[region.file], *column.in_files[region.file], region.group};
  }

  /// Bounds the memory that a damaged footer can ask for.
  static constexpr std::size_t most_rows = std::size_t{1} << 38;

  std::filesystem::path path_;
  std::size_t cache_bytes_;
  std::vector<ParquetFile> files_;
  std::vector<SourceColumn> columns_;
  /// While the files are opened: the column for a name, and for each repeat of it in a file.
  std::map<std::pair<std::string, std::size_t>, std::size_t> by_name_;
  Schema schema_;
  std::vector<Region> regions_;
  std::vector<std::size_t> sizes_;
  std::size_t rows_ = 0;
  mutable std::deque<SharedStrings> strings_;
};

} // namespace

std::unique_ptr<BatchSource> open_parquet(const std::filesystem::path& path,
                                          const ParquetOptions& options) {
  return std::make_unique<RegionReader>(std::make_shared<ParquetSource>(path, options));
}

} // namespace tickgraph
