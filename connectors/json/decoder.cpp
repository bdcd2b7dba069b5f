#include "connectors/json/decoder.hpp"

#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"
#include "connectors/json/non_finite.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/json/reader.h>

#include <algorithm>

namespace tickgraph::json {
namespace {

/// Arrow's parser takes no longer one.
constexpr std::size_t longest_line = 1'000'000;

bool is_spelled_as_string(Type type) {
  return !type.is_vector() && !type.is_number() && type != Type::Bool && type != Type::String;
}

bool holds_fractions(const arrow::DataType& type) {
  return type.num_fields() == 1 ? holds_fractions(*type.field(0)->type())
                                : arrow::is_floating(type.id());
}

/// `signs` was parsed with 0, 1 or -1 where `plain` has a null for NaN or an infinity.
template <class Number>
void restore_non_finite(arrow::ArrayData& signs, const arrow::ArrayData& plain) {
  using Limits = std::numeric_limits<Number>;
  auto* values = signs.GetMutableValues<Number>(1);
  for (std::int64_t index = 0; index < signs.length; ++index) {
    if (plain.IsNull(index) && signs.IsValid(index)) {
      values[index] = values[index] == 0 ? Limits::quiet_NaN() : values[index] * Limits::infinity();
    }
  }
}

void restore_non_finite(arrow::ArrayData& signs, const arrow::ArrayData& plain) {
  if (!signs.child_data.empty()) {
    restore_non_finite(*signs.child_data[0], *plain.child_data[0]);
  } else if (signs.type->id() == arrow::Type::DOUBLE) {
    restore_non_finite<double>(signs, plain);
  } else if (signs.type->id() == arrow::Type::FLOAT) {
    restore_non_finite<float>(signs, plain);
  }
}

} // namespace

Block Block::parse(const csv::Text& text, const arrow::FieldVector& fields, OtherKeys other_keys) {
  arrow::json::ParseOptions options;
  options.explicit_schema = arrow::schema(fields);
  if (other_keys == OtherKeys::Skip) {
    options.unexpected_field_behavior = arrow::json::UnexpectedFieldBehavior::Ignore;
  }
  Block block;
  std::vector<std::size_t> ends;
  std::string window(text.window());
  // Arrow parses no NaN, so such strings are read once as nulls and once as their signs.
  std::string with_signs;
  for_each_non_finite(text.window(), [&](std::string_view key, std::string_view quoted) {
    const auto replace_in = [&](std::string& lines, std::string_view word) {
      fmt::format_to(lines.data() + (quoted.data() - text.window().data()), "{:<{}}", word,
                     quoted.size());
    };
    const std::string name(key);
    if (other_keys == OtherKeys::Infer) {
      block.non_finite_keys.insert(name);
      replace_in(window, "null");
    } else if (const auto field = options.explicit_schema->GetFieldByName(name);
               field && holds_fractions(*field->type())) {
      if (with_signs.empty()) {
        with_signs = window;
      }
      replace_in(window, "null");
      replace_in(with_signs, quoted[1] == 'N' ? "0" : quoted[1] == '-' ? "-1" : "1");
    }
  });
  std::int64_t line = text.line();
  for (std::size_t at = 0; at < window.size(); ++line) {
    const std::string_view next = csv::first_line(std::string_view(window).substr(at));
    at += next.size();
    if (next.size() > longest_line) {
      fail(ErrorKind::BadInput, "line {}: it has {} bytes, and the limit is {}", line, next.size(),
           longest_line);
    }
    if (next.find_first_not_of(" \t\r\n") != std::string_view::npos) {
      block.lines.push_back(line);
      ends.push_back(at);
    }
  }
  if (ends.empty()) {
    block.rows = checked(arrow::RecordBatch::MakeEmpty(arrow::schema(fields)));
    return block;
  }
  const auto parse_through = [&](const std::size_t& end) {
    auto rows = arrow::json::ParseOne(
        options, std::make_shared<arrow::Buffer>(std::string_view(window).substr(0, end)));
    if (rows.ok() && (*rows)->num_rows() != &end - ends.data() + 1) {
      rows = arrow::Status::Invalid("each line must hold one JSON object");
    }
    return rows;
  };
  if (auto rows = parse_through(ends.back()); rows.ok()) {
    block.rows = *rows;
    if (!with_signs.empty()) {
      block.rows =
          checked(arrow::json::ParseOne(options, arrow::Buffer::FromString(std::move(with_signs))));
      for (int column = 0; column < block.rows->num_columns(); ++column) {
        restore_non_finite(*block.rows->column_data(column), *(*rows)->column_data(column));
      }
    }
    return block;
  }
  // Not all of Arrow's errors have a row, so look for the first line that spoils the block.
  const auto spoiler =
      std::partition_point(ends.begin(), ends.end() - 1,
                           [&](const std::size_t& end) { return parse_through(end).ok(); });
  const std::string message = parse_through(*spoiler).status().message();
  fail(ErrorKind::BadInput, "line {}: {}", block.lines[spoiler - ends.begin()],
       message.substr(0, message.rfind(" in row ")));
}

Decoder::Decoder(const Schema& schema, const std::vector<std::string>& keys,
                 const std::string& time_zone, std::string_view types_option)
    : schema_(to_arrow(schema)), zone_(csv::zone_named(time_zone)) {
  for (std::size_t index = 0; index < schema.size(); ++index) {
    in_text_.push_back(arrow::field(keys[index], is_spelled_as_string(schema[index].type)
                                                     ? arrow::utf8()
                                                     : schema_->fields()[index]->type()));
    plans_.push_back({.index = index,
                      .field = schema[index],
                      .doubts_day_first = true,
                      .types_option = types_option});
  }
}

std::shared_ptr<arrow::RecordBatch> Decoder::next(csv::Text& text) const {
  if (text.window().empty() && !text.extend()) {
    return nullptr;
  }
  const Block block = Block::parse(text, in_text_);
  text.consume(text.window().size());
  const csv::Nulls nulls({}, {.null_values = std::vector<std::string>()});
  arrow::ArrayDataVector arrays = block.rows->column_data();
  for (const csv::ColumnPlan& plan : plans_) {
    if (is_spelled_as_string(plan.field.type)) {
      const arrow::StringArray strings(arrays[plan.index]);
      std::vector<csv::Cell> cells(block.lines.size());
      for (std::int64_t row = 0; row < strings.length(); ++row) {
        cells[row] = strings.IsNull(row) ? csv::Cell() : csv::Cell{strings.GetView(row), true};
      }
      arrays[plan.index] = csv::make_array(cells, block.lines, plan, nulls, zone_,
                                           schema_->fields()[plan.index]->type());
    }
  }
  return arrow::RecordBatch::Make(schema_, std::ssize(block.lines), std::move(arrays));
}

} // namespace tickgraph::json
