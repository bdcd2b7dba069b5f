#include "base/errors.hpp"
#include "operators/source/sources.hpp"

#include <charconv>
#include <cmath>

namespace tickgraph {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t nanos;
};

constexpr std::array<Unit, 4> units = {
    {{"s", 1'000'000'000}, {"ms", 1'000'000}, {"us", 1'000}, {"ns", 1}}};

class WithInstants final : public BatchSource {
public:
  WithInstants(std::unique_ptr<BatchSource> source, std::size_t column, const std::string& unit)
      : source_(std::move(source)), column_(column) {
    std::vector<Field> fields(source_->schema().begin(), source_->schema().end());
    Field& time = fields[column];
    if (time.type.is_number()) {
      if (unit.empty()) {
        fail(ErrorKind::InvalidArgument,
             "column '{}' holds numbers; say what they count since the epoch with the option "
             "\"unit\": s, ms, us or ns",
             time.name);
      }
      unit_ = find_by_name(units, unit, "unit");
    } else if (time.type != Type::Instant && time.type != Type::String && time.type != Type::Date) {
      fail(ErrorKind::TypeMismatch,
           "column '{}' is {}, but a time is an instant, a date, ISO 8601 text or an epoch number",
           time.name, time.type.name());
    } else if (!unit.empty() && (time.type != Type::String || source_->next())) {
      // A text file with no rows has only strings.
      fail(ErrorKind::InvalidArgument, "\"unit\" is for epoch numbers, but column '{}' is {}",
           time.name, time.type.name());
    }
    time.type = Type::Instant;
    schema_ = std::move(fields);
  }

  [[nodiscard]] std::string name() const override { return source_->name(); }
  [[nodiscard]] const Schema& schema() const override { return schema_; }

  std::optional<Batch> next() override {
    const std::optional<Batch> batch = source_->next();
    if (!batch) {
      return std::nullopt;
    }
    std::vector<Column> columns = conform(*batch, source_->schema()).columns();
    std::vector<Chunk> times;
    for (const Chunk& chunk : columns[column_].chunks()) {
      times.push_back(
          chunk.type() == Type::Instant && chunk.validity() == nullptr ? chunk : convert(chunk));
      rows_before_ += chunk.size();
    }
    columns[column_] = Column(schema_[column_].name, Type::Instant, times);
    return Batch(std::move(columns));
  }

private:
  [[nodiscard]] Chunk convert(const Chunk& chunk) const {
    Chunk times(Type::Instant, chunk.size());
    for (std::size_t row = 0; row < chunk.size(); ++row) {
      try {
        times.mutable_cells<std::int64_t>()[row] = nanos_of(chunk.value(row));
      } catch (const Error& error) {
        fail(ErrorKind::BadInput, "{}: row {}, column '{}': {}", name(), rows_before_ + row + 1,
             schema_[column_].name, error.what());
      }
    }
    return times;
  }

  [[nodiscard]] std::int64_t nanos_of(const Value& time) const {
    if (time.is_null()) {
      fail(ErrorKind::BadInput, "the time is missing");
    }
    if (time.type() == Type::String) {
      return parse_instant(time.as_string()).time_since_epoch().count();
    }
    if (time.type() == Type::Instant) {
      return time.as_long();
    }
    const Unit unit = time.type() == Type::Date ? Unit{"days", 86'400'000'000'000} : unit_;
    const long double nanos =
        (time.type().is_floating() ? shortest_decimal(time)
                                   : static_cast<long double>(time.as_long())) *
        unit.nanos;
    if (!(std::abs(nanos) < 0x1p63L)) {
      fail(ErrorKind::BadInput,
           "{} {} since the epoch is outside the years 1678 to 2261; is the unit right?",
           time.to_string(), unit.name);
    }
    return std::llround(nanos);
  }

  /// The digits that the file most likely had: 1700000000.1 is not 1700000000.099999905.
  static long double shortest_decimal(const Value& number) {
    const std::string text = number.to_string();
    long double precise = 0;
    std::from_chars(text.data(), text.data() + text.size(), precise);
    return precise;
  }

  std::unique_ptr<BatchSource> source_;
  std::size_t column_;
  Unit unit_{};
  Schema schema_;
  std::size_t rows_before_ = 0;
};

} // namespace

std::unique_ptr<BatchSource> with_instants(std::unique_ptr<BatchSource> source,
                                           std::size_t time_column, const std::string& unit) {
  return std::make_unique<WithInstants>(std::move(source), time_column, unit);
}

} // namespace tickgraph
