#include "base/errors.hpp"
#include "base/time_fields.hpp"
#include "connectors/arrow_bridge.hpp"
#include "connectors/csv/columns.hpp"

#include <arrow/array/data.h>
#include <arrow/buffer_builder.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <bit>
#include <charconv>
#include <cmath>

namespace tickgraph {
namespace csv {
namespace {

/// Thrown for a cell that does not fit its column.
struct Complaint : std::runtime_error {
  using runtime_error::runtime_error;
};

std::int64_t to_instant(const Moment& moment, const TimeZone& zone) {
  const std::int64_t nanos = moment.nanos_of_day.value_or(0);
  const std::int64_t local = moment.day * seconds_per_day + nanos / nanos_per_second;
  const std::int64_t utc = zone.to_utc(local);
  const TimeZone::Span span = zone.span_at(utc);
  const bool is_repeated =
      span.end < utc + seconds_per_day && local - zone.span_at(span.end).offset >= span.end;
  if (utc + span.offset != local || is_repeated) {
    throw Complaint{"is skipped or repeated when the clocks change in its zone; add its offset, "
                    "or give a fixed one such as -05:00 in the option 'time_zone'"};
  }
  const WideInteger instant = WideInteger{utc} * nanos_per_second + nanos % nanos_per_second;
  if (instant != static_cast<std::int64_t>(instant)) {
    throw Complaint{"is outside the years 1678 to 2261, which an instant spans; make the column a "
                    "string in the option 'types'"};
  }
  return static_cast<std::int64_t>(instant);
}

/// The bits of the number's cell, in the low bytes.
std::optional<std::int64_t> number_cell(const Number& number, Type type) {
  if (type == Type::Double) {
    return std::bit_cast<std::int64_t>(number.value);
  }
  if (type == Type::Float) {
    const auto narrow = static_cast<float>(number.value);
    return std::isinf(narrow) == std::isinf(number.value)
               ? std::optional(std::bit_cast<std::int32_t>(narrow))
               : std::nullopt;
  }
  const std::int64_t sign = number.whole.value_or(0) >> (8 * type.width() - 1);
  return sign == 0 || sign == -1 ? number.whole : std::nullopt;
}

/// Undoes `Value::to_string` of bytes.
std::string hex_to_bytes(std::string_view text) {
  std::string bytes;
  bool is_hex = text.starts_with("0x") && text.size() % 2 == 0;
  for (std::size_t at = 2; is_hex && at < text.size(); at += 2) {
    unsigned char byte = 0;
    is_hex = std::from_chars(&text[at], &text[at] + 2, byte, 16).ptr == &text[at] + 2;
    bytes += static_cast<char>(byte);
  }
  if (!is_hex) {
    throw Complaint{"is not bytes, which are written like 0x00ff"};
  }
  return bytes;
}

/// Makes the Arrow array of one column of a block.
class ArrayMaker {
public:
  ArrayMaker(const ColumnPlan& plan, const Nulls& nulls, const std::optional<TimeZone>& zone)
      : plan_(plan), type_(plan.field.type), nulls_(nulls), zone_(zone) {}

  std::shared_ptr<arrow::ArrayData> make(std::span<const Cell> cells,
                                         std::span<const std::int64_t> lines,
                                         const std::shared_ptr<arrow::DataType>& arrow_type) {
    const bool is_text = type_.is_coded() || type_ == Type::Char;
    check(validity_.Reserve(std::ssize(cells)));
    check(bools_.Reserve(std::ssize(cells)));
    check(cells_.Reserve(8 * (std::ssize(cells) + 1)));
    if (is_text) {
      append_offset();
    }
    std::size_t row = 0;
    try {
      for (; row < cells.size(); ++row) {
        is_text ? append_text(cells[row]) : append_value(cells[row]);
      }
    } catch (const Complaint& complaint) {
      refuse_cell(lines[row], plan_.field.name, cells[row].text, complaint.what());
    }
    const std::int64_t null_count = validity_.false_count();
    arrow::BufferVector buffers = {
        checked(validity_.Finish()),
        checked(type_ == Type::Bool ? bools_.Finish() : cells_.Finish())};
    if (is_text) {
      buffers.push_back(checked(text_.Finish()));
    }
    return arrow::ArrayData::Make(arrow_type, std::ssize(cells), std::move(buffers), null_count);
  }

private:
  void append_offset() {
    const auto offset = static_cast<std::int32_t>(text_.length());
    cells_.UnsafeAppend(&offset, sizeof offset);
  }

  void append_text(const Cell& cell) {
    const bool is_null =
        plan_.has_null_words && !cell.quoted ? nulls_.is_missing(cell) : nulls_.is_null(cell);
    validity_.UnsafeAppend(!is_null);
    if (!is_null && type_ == Type::Bytes) {
      check(text_.Append(hex_to_bytes(cell.text)));
    } else if (!is_null) {
      const bool is_guarded = cell.text.starts_with('\'') && needs_apostrophe(cell.text);
      check(text_.Append(cell.text.substr(is_guarded ? 1 : 0)));
    }
    append_offset();
  }

  void append_value(const Cell& cell) {
    const bool is_null = nulls_.is_missing(cell);
    validity_.UnsafeAppend(!is_null);
    const std::optional<std::int64_t> value = is_null ? 0 : value_of(cell.text);
    if (!value) {
      throw Complaint{fmt::format(
          "does not fit the type {}{}; mend it, or give the column another in the option '{}'",
          type_.name(), notation(), plan_.types_option)};
    }
    if (type_ == Type::Bool) {
      bools_.UnsafeAppend(*value != 0);
    } else {
      static_assert(std::endian::native == std::endian::little);
      cells_.UnsafeAppend(&*value, static_cast<std::int64_t>(type_.width()));
    }
  }

  [[nodiscard]] std::optional<std::int64_t> value_of(std::string_view text) const {
    if (type_.is_number()) {
      const auto number = read_number(text, plan_.decimal);
      return number ? number_cell(*number, type_) : std::nullopt;
    }
    if (type_ == Type::Bool) {
      return text == "0" || text == "1" ? text == "1" : read_bool(text);
    }
    if (type_ == Type::TimeOfDay) {
      return read_time_of_day(text);
    }
    if (type_ == Type::Duration) {
      const auto duration = read_duration(text);
      return duration ? std::optional(duration->count()) : std::nullopt;
    }
    const auto moment = read_moment(text, plan_.day_first);
    if (moment && plan_.doubts_day_first &&
        read_moment(text, false).value_or(*moment).day != moment->day) {
      throw Complaint{"may have the day or the month first; write it like 2024-01-02, or for CSV "
                      "set the option 'day_first'"};
    }
    if (moment && type_ == Type::Instant && !zone_ && moment->zone.empty()) {
      throw Complaint{"has no time zone; name one in the option 'time_zone', such as UTC"};
    }
    if (moment && type_ == Type::Date && !moment->nanos_of_day) {
      return moment->day;
    }
    if (moment && type_ == Type::Instant) {
      return to_instant(*moment, moment->zone.empty() ? *zone_ : *find_zone(moment->zone));
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string_view notation() const {
    if (type_.is_floating()) {
      return plan_.decimal == '.' ? ", with a decimal point" : ", with a decimal comma";
    }
    return "";
  }

  const ColumnPlan& plan_;
  Type type_;
  const Nulls& nulls_;
  const std::optional<TimeZone>& zone_;
  arrow::TypedBufferBuilder<bool> validity_;
  arrow::TypedBufferBuilder<bool> bools_;
  /// Values, or the offsets into `text_`.
  arrow::BufferBuilder cells_;
  arrow::BufferBuilder text_;
};

Schema schema_of(const std::vector<ColumnPlan>& plans) {
  std::vector<Field> fields;
  fields.reserve(plans.size());
  for (const ColumnPlan& plan : plans) {
    fields.push_back(plan.field);
  }
  return fields;
}

class Source final : public RecordBatchSource {
public:
  Source(const std::filesystem::path& path, const CsvOptions& options, const Layout& layout,
         std::vector<ColumnPlan> plans, std::optional<TimeZone> zone)
      : RecordBatchSource(path, *to_arrow(schema_of(plans))), arrow_schema_(to_arrow(schema())),
        plans_(std::move(plans)), nulls_(layout, options), zone_(std::move(zone)),
        rows_(layout.open(path, options)) {}

private:
  std::shared_ptr<arrow::RecordBatch> read() override {
    if (!rows_.next_block()) {
      return nullptr;
    }
    arrow::ArrayDataVector arrays;
    for (const ColumnPlan& plan : plans_) {
      const auto& type = arrow_schema_->fields()[arrays.size()]->type();
      arrays.push_back(
          make_array(rows_.column(plan.index), rows_.lines(), plan, nulls_, zone_, type));
    }
    return arrow::RecordBatch::Make(arrow_schema_, static_cast<std::int64_t>(rows_.size()),
                                    std::move(arrays));
  }

  std::shared_ptr<arrow::Schema> arrow_schema_;
  std::vector<ColumnPlan> plans_;
  Nulls nulls_;
  std::optional<TimeZone> zone_;
  RowReader rows_;
};

} // namespace

std::shared_ptr<arrow::ArrayData> make_array(std::span<const Cell> cells,
                                             std::span<const std::int64_t> lines,
                                             const ColumnPlan& plan, const Nulls& nulls,
                                             const std::optional<TimeZone>& zone,
                                             const std::shared_ptr<arrow::DataType>& arrow_type) {
  return ArrayMaker(plan, nulls, zone).make(cells, lines, arrow_type);
}

std::optional<TimeZone> zone_named(const std::string& name) {
  return name.empty() ? std::nullopt : std::optional(TimeZone::parse(name));
}

void validate(const CsvOptions& options) {
  const auto require = [](bool condition, std::string_view message) {
    if (!condition) {
      fail(ErrorKind::InvalidArgument, "{}", message);
    }
  };
  require(std::string_view("\"\r\n").find(options.delimiter.value_or(',')) == std::string::npos,
          "'delimiter' cannot be a quote or a line end");
  require(options.decimal.value_or('.') == '.' || options.decimal == ',',
          R"('decimal' must be "." or ",")");
  require(options.skip_rows.value_or(0) >= 0, "'skip_rows' cannot be negative");
  for (const auto& [name, type] : options.types) {
    require(!type.is_vector(), fmt::format("column '{}': CSV holds no vectors", name));
  }
}

} // namespace csv

std::unique_ptr<BatchSource> open_csv(const std::filesystem::path& path,
                                      const CsvOptions& options) try {
  csv::validate(options);
  const auto zone = csv::zone_named(options.time_zone);
  const auto layout = csv::Layout::find(path, options);
  auto plans = csv::plan_columns(layout.open(path, options), layout, options);
  return std::make_unique<csv::Source>(path, options, layout, std::move(plans), zone);
} catch (...) {
  throw error_in(path);
}

} // namespace tickgraph
