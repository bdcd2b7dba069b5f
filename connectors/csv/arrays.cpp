#include "connectors/csv/arrays.hpp"

#include "base/errors.hpp"
#include "base/time_fields.hpp"
#include "connectors/arrow_bridge.hpp"
#include "storage/cells.hpp"

#include <arrow/array/data.h>
#include <arrow/buffer_builder.h>
#include <arrow/util/value_parsing.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace tickgraph::csv {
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
    throw Complaint{fmt::format(
        "is skipped or repeated when the clocks change in its zone; {}",
        moment.zone.empty()
            ? "add its offset, or give a fixed one such as -05:00 in the option 'time_zone'"
            : "write its offset in place of the zone")};
  }
  const Int128 instant = Int128{utc} * nanos_per_second + nanos % nanos_per_second;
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

/// With no leading zero or plus, and no thousands separator. A double is small enough that no whole
/// number is rounded.
template <class T> bool read_usual_number(std::string_view text, T& cell) {
  const char* const first = text.data();
  const char* const last = first + text.size();
  const auto [end, problem] = std::from_chars(first, last, cell);
  if (end != last || problem != std::errc{}) {
    return false;
  }
  const std::string_view digits = text.substr(text[0] == '-' ? 1 : 0);
  return (digits[0] != '0' || text.size() == 1 || (digits.size() > 1 && digits[1] == '.')) &&
         (!std::is_same_v<T, double> || std::abs(static_cast<double>(cell)) < 1e15);
}

bool read_iso(std::string_view text, arrow::TimeUnit::type unit, std::int64_t& count) {
  return arrow::internal::ParseTimestampISO8601(text.data(), text.size(), unit, &count);
}

/// 2024-01-02.
bool read_usual_date(std::string_view text, std::int32_t& cell) {
  std::int64_t seconds = 0;
  const bool is_date = text.size() == 10 && read_iso(text, arrow::TimeUnit::SECOND, seconds);
  cell = static_cast<std::int32_t>(seconds / seconds_per_day);
  return is_date;
}

/// Reads ISO 8601 times with seconds, unless the clocks change within days of them.
class UsualInstants {
public:
  explicit UsualInstants(const std::optional<TimeZone>& zone) : given_(zone ? &*zone : nullptr) {}

  bool operator()(std::string_view text, std::int64_t& cell) {
    std::size_t size = 19;
    if (text.size() < size || text[13] != ':' || text[16] != ':') {
      return false;
    }
    while (size < text.size() && (text[size] == '.' || (text[size] >= '0' && text[size] <= '9'))) {
      ++size;
    }
    std::int64_t local = 0;
    return read_iso(text.substr(0, size), arrow::TimeUnit::NANO, local) &&
           find_span(text.substr(size), local / nanos_per_second) &&
           !__builtin_sub_overflow(local, span_.offset * nanos_per_second, &cell);
  }

private:
  bool find_span(std::string_view ending, std::int64_t local) {
    if (ending == ending_ && covers(local)) {
      return true;
    }
    const TimeZone* zone = ending.empty() ? given_ : find_zone(trim(ending));
    ending_ = ending;
    span_ = zone != nullptr ? zone->span_at(zone->to_utc(local)) : TimeZone::Span();
    return covers(local);
  }

  [[nodiscard]] bool covers(std::int64_t local) const {
    constexpr std::int64_t margin = 2 * seconds_per_day;
    return local - margin > span_.begin && local + margin < span_.end;
  }

  const TimeZone* given_;
  std::string_view ending_;
  TimeZone::Span span_;
};

/// For `read_usual`, of a function that gives an optional.
template <class Read> auto into_cell(Read read) {
  return [read]<class T>(std::string_view text, T& cell) {
    const auto value = read(text);
    cell = static_cast<T>(value.value_or(0));
    return value.has_value();
  };
}

std::shared_ptr<arrow::Buffer> to_bits(std::span<const std::uint8_t> bytes) {
  arrow::TypedBufferBuilder<bool> bits;
  check(bits.Append(bytes.data(), std::ssize(bytes)));
  return checked(bits.Finish());
}

} // namespace

ArrayMaker::ArrayMaker(std::span<const Cell> cells, const ColumnPlan& plan, const Nulls& nulls,
                       const std::optional<TimeZone>& zone)
    : cells_(cells), plan_(plan), type_(plan.field.type), nulls_(nulls), zone_(zone),
      usual_(cells.size()), values_(checked(arrow::AllocateBuffer(
                                static_cast<std::int64_t>((cells.size() + 1) * type_.width())))) {
  if (type_.is_number() && ((plan.decimal == '.' && !plan.doubts_point) || !type_.is_floating())) {
    visit_cell(type_, [&]<class T>(T) {
      read_usual<T>([](std::string_view text, T& cell) { return read_usual_number(text, cell); });
    });
  } else if (type_ == Type::Instant) {
    read_usual<std::int64_t>(UsualInstants(zone));
  } else if (type_ == Type::Date) {
    read_usual<std::int32_t>(read_usual_date);
  } else if (type_ == Type::TimeOfDay) {
    read_usual<std::int64_t>(into_cell(read_time_of_day));
  } else if (type_ == Type::Bool) {
    read_usual<std::uint8_t>(into_cell(read_bool));
  }
}

template <class T, class Read> void ArrayMaker::read_usual(Read read) {
  T* value = values_->mutable_data_as<T>();
  std::uint8_t* is_usual = usual_.data();
  const bool may_be_null = nulls_.has_list();
  for (const Cell& cell : cells_) {
    *is_usual++ = read(cell.text, *value++) && !(may_be_null && nulls_.is_null(cell));
  }
}

std::shared_ptr<arrow::ArrayData>
ArrayMaker::finish(std::span<const std::int64_t> lines,
                   const std::shared_ptr<arrow::DataType>& arrow_type) && {
  std::vector<std::uint8_t> has_value(cells_.size(), 1);
  arrow::BufferVector buffers = {nullptr, values_};
  std::size_t row = 0;
  try {
    if (type_.is_coded() || type_ == Type::Char) {
      buffers.push_back(read_texts(row, has_value));
    } else if (!usual_.empty() && std::memchr(usual_.data(), 0, usual_.size()) != nullptr) {
      read_others(row, has_value);
    }
  } catch (const Complaint& complaint) {
    refuse_cell(lines[row], plan_.field.name, cells_[row].text, complaint.what());
  }
  if (type_ == Type::Bool) {
    buffers[1] = to_bits({values_->data(), cells_.size()});
  }
  const std::int64_t null_count = std::ranges::count(has_value, 0);
  buffers[0] = null_count > 0 ? to_bits(has_value) : nullptr;
  return arrow::ArrayData::Make(arrow_type, std::ssize(cells_), std::move(buffers), null_count);
}

std::shared_ptr<arrow::Buffer> ArrayMaker::read_texts(std::size_t& row,
                                                      std::span<std::uint8_t> has_value) {
  std::int64_t most_bytes = 0;
  for (const Cell& cell : cells_) {
    most_bytes += std::ssize(cell.text);
  }
  std::shared_ptr<arrow::Buffer> texts = checked(arrow::AllocateBuffer(most_bytes));
  char* const first = texts->mutable_data_as<char>();
  char* end = first;
  auto* const offsets = values_->mutable_data_as<std::int32_t>();
  offsets[0] = 0;
  for (; row < cells_.size(); ++row) {
    const Cell& cell = cells_[row];
    if (plan_.has_null_words && !cell.quoted ? nulls_.is_missing(cell) : nulls_.is_null(cell)) {
      has_value[row] = 0;
    } else if (type_ == Type::Bytes) {
      end = std::ranges::copy(hex_to_bytes(cell.text), end).out;
    } else {
      const bool is_guarded =
          plan_.has_apostrophes && cell.text.starts_with('\'') && needs_apostrophe(cell.text);
      end += cell.text.copy(end, cell.text.size(), is_guarded ? 1 : 0);
    }
    offsets[row + 1] = static_cast<std::int32_t>(end - first);
  }
  return texts;
}

void ArrayMaker::read_others(std::size_t& row, std::span<std::uint8_t> has_value) {
  for (; row < cells_.size(); ++row) {
    if (usual_[row] != 0) {
      continue;
    }
    has_value[row] = nulls_.is_missing(cells_[row]) ? 0 : 1;
    const std::optional<std::int64_t> value = has_value[row] == 0 ? 0 : value_of(cells_[row].text);
    if (!value) {
      throw Complaint{plan_.misfit()};
    }
    static_assert(std::endian::native == std::endian::little);
    std::memcpy(values_->mutable_data() + row * type_.width(), &*value, type_.width());
  }
}

std::optional<std::int64_t> ArrayMaker::value_of(std::string_view text) const {
  if (type_.is_number()) {
    return number_of(text);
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
  return moment_of(text);
}

std::optional<std::int64_t> ArrayMaker::number_of(std::string_view text) const {
  if (plan_.doubts_decimal && text.find(',') != std::string_view::npos && read_amount(text, ',')) {
    throw Complaint{"may have a decimal comma; write it like 1234.5, or for CSV set the option "
                    "'decimal' to \".\" or \",\""};
  }
  if (plan_.doubts_point && shape_of(text).has(EitherNumber)) {
    throw Complaint{std::string(decimal_doubt)};
  }
  const auto number = read_amount(text, plan_.decimal);
  return number ? number_cell(*number, type_) : std::nullopt;
}

std::optional<std::int64_t> ArrayMaker::moment_of(std::string_view text) const {
  auto moment = read_moment(text, plan_.day_first);
  const bool is_doubtful = plan_.doubts_day_first && !is_dotted_date(text);
  if (const auto month_first = is_doubtful ? read_moment(text, false) : std::nullopt) {
    if (moment && moment->day != month_first->day) {
      throw Complaint{"may have the day or the month first; set the option 'day_first' to true or "
                      "false"};
    }
    moment = month_first;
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

} // namespace tickgraph::csv
