#pragma once

#include "connectors/csv/columns.hpp"

#include <arrow/type.h>

#include <set>

namespace tickgraph::json {

/// The objects of some lines, in the types that JSON has.
struct Block {
  enum class OtherKeys : std::uint8_t { Skip, Infer };

  /// Parses the window of `text`, and leaves it there. Throws `ErrorKind::BadInput`, naming the
  /// line. While it infers, a string such as "NaN" is null.
  static Block parse(const csv::Text& text, const arrow::FieldVector& fields,
                     OtherKeys other_keys = OtherKeys::Skip);

  std::shared_ptr<arrow::RecordBatch> rows;
  /// One for each row.
  std::vector<std::int64_t> lines;
  /// Those that had a string such as "NaN".
  std::set<std::string, std::less<>> non_finite_keys;
};

/// Turns JSON Lines into rows of a known schema. What JSON has no type for is a string, spelled as
/// in a CSV cell.
class Decoder {
public:
  /// `keys` has each column's name in the objects.
  Decoder(const Schema& schema, const std::vector<std::string>& keys, const std::string& time_zone,
          std::string_view types_option);

  /// The rows of the next lines, or a null pointer if `text` has none.
  std::shared_ptr<arrow::RecordBatch> next(csv::Text& text) const;

private:
  std::shared_ptr<arrow::Schema> schema_;
  arrow::FieldVector in_text_;
  std::vector<csv::ColumnPlan> plans_;
  std::optional<TimeZone> zone_;
};

} // namespace tickgraph::json
