#include "connectors/json/decoder.hpp"

#include "connectors/arrow_bridge.hpp"

#include <arrow/array/data.h>
#include <arrow/buffer_builder.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

namespace tickgraph::json {
namespace {

std::vector<csv::ColumnPlan> for_json(std::vector<csv::ColumnPlan> plans) {
  for (csv::ColumnPlan& plan : plans) {
    plan.doubts_decimal = true;
    plan.has_apostrophes = false;
  }
  return plans;
}

} // namespace

csv::Layout layout_of(std::vector<std::string> keys) {
  return {.names = std::move(keys), .quotes_words = true};
}

Cells::Cells(std::span<const Token> tokens, std::span<const std::int64_t> lines_of_rows) {
  cells.reserve(tokens.size());
  lines.reserve(tokens.size());
  for (const Token& token : tokens) {
    cells.push_back(token.cell);
    lines.push_back(lines_of_rows[token.row]);
  }
}

Decoder::Decoder(const std::vector<std::string>& keys, std::vector<csv::ColumnPlan> plans,
                 const CsvOptions& options)
    : objects_(keys), converter_(for_json(std::move(plans)), layout_of({}), options) {}

std::shared_ptr<arrow::RecordBatch> Decoder::next(csv::Text& text) {
  if (!objects_.next_block(text)) {
    return nullptr;
  }
  std::vector<Token> by_row;
  arrow::ArrayDataVector arrays;
  for (const csv::ColumnPlan& plan : converter_.plans()) {
    by_row.assign(objects_.lines().size(), {});
    for (const Token& token : objects_.keys()[plan.index].levels[0]) {
      by_row[token.row] = token;
    }
    arrays.push_back(convert(by_row, 0, plan, schema().fields()[arrays.size()]->type()));
  }
  return arrow::RecordBatch::Make(converter_.schema(), std::ssize(objects_.lines()),
                                  std::move(arrays));
}

std::shared_ptr<arrow::ArrayData>
Decoder::convert(std::span<const Token> tokens, std::size_t level, csv::ColumnPlan plan,
                 const std::shared_ptr<arrow::DataType>& type) const {
  const bool is_vector = plan.field.type.is_vector();
  for (const Token& token : tokens) {
    if (is_vector ? !token.cell.is_blank() : token.items.has_value()) {
      csv::refuse_cell(objects_.lines()[token.row], plan.field.name,
                       token.items ? "[...]" : token.cell.text, plan.misfit());
    }
  }
  if (!is_vector) {
    const Cells scalars(tokens, objects_.lines());
    return converter_.convert(scalars.cells, scalars.lines, plan, type);
  }
  arrow::TypedBufferBuilder<bool> has_value;
  std::vector<std::int32_t> offsets = {0};
  for (const Token& token : tokens) {
    check(has_value.Append(token.items.has_value()));
    offsets.push_back(offsets.back() + static_cast<std::int32_t>(token.items.value_or(0)));
  }
  std::span<const Token> items;
  if (offsets.back() > 0) {
    items = objects_.keys()[plan.index].levels[level + 1];
  }
  plan.field.type = plan.field.type.element();
  const std::int64_t null_count = has_value.false_count();
  return arrow::ArrayData::Make(
      type, std::ssize(tokens),
      {checked(has_value.Finish()), arrow::Buffer::FromVector(std::move(offsets))},
      {convert(items, level + 1, plan, type->field(0)->type())}, null_count);
}

} // namespace tickgraph::json
