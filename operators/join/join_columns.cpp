#include "operators/join/join_columns.hpp"

#include "base/errors.hpp"
#include "operators/arguments.hpp"
#include "storage/redirected_column.hpp"

#include <unordered_set>

namespace tickgraph {
namespace {

std::size_t column_of(const Schema& schema, std::string_view side, std::string_view name) {
  const std::optional<std::size_t> column = schema.find(name);
  if (!column) {
    fail(ErrorKind::UnknownName, "the {} table has no column '{}'{}", side, name,
         suggestion(name, schema.names()));
  }
  return *column;
}

bool has_name(std::span<const Field> fields, std::string_view name) {
  return std::ranges::find(fields, name, &Field::name) != fields.end();
}

} // namespace

JoinKeys::JoinKeys(const Schema& left_schema, const Schema& right_schema,
                   std::span<const std::string> on) {
  for (const std::string& text : on) {
    if (text.find_first_of("<>!") != std::string::npos && !left_schema.find(text)) {
      fail(ErrorKind::InvalidArgument,
           R"("{}" is no exact match; write "Key" or "Left = Right", and leave inequalities to )"
           "the last column of aj or raj",
           text);
    }
    std::string equation = text;
    if (const std::size_t doubled = equation.find("=="); doubled != std::string::npos) {
      equation.erase(doubled, 1);
    }
    const ColumnPair pair = ColumnPair::split(equation);
    left.push_back(column_of(left_schema, "left", pair.result));
    right.push_back(column_of(right_schema, "right", pair.source));
    fields.push_back(left_schema[left.back()]);
    const Type right_type = right_schema[right.back()].type;
    if (fields.back().type != right_type) {
      fail(ErrorKind::TypeMismatch,
           "the left key '{}' is {} but the right key '{}' is {}; convert one with update_view so "
           "that they have one type",
           pair.result, fields.back().type.name(), pair.source, right_type.name());
    }
  }
}

JoinColumns::JoinColumns(TablePtr left, TablePtr right, const JoinKeys& keys,
                         std::span<const std::string> joins)
    : left_(std::move(left)), right_(std::move(right)),
      fields_(left_->schema.begin(), left_->schema.end()) {
  std::unordered_set<std::string> taken;
  for (const Field& field : fields_) {
    taken.insert(field.name);
  }
  const auto add = [&](const std::string& name, const std::string& source) {
    added_.push_back(column_of(right_->schema, "right", source));
    if (!taken.insert(name).second) {
      fail(ErrorKind::InvalidArgument,
           R"(the right column '{}' cannot be added as '{}', because {} that name; list the )"
           R"(columns to add in joins, where "Right{} = {}" renames it)",
           source, name,
           left_->schema.find(name) ? "the left table has a column of" : "joins already gives",
           source, source);
    }
    fields_.push_back({name, right_->schema[added_.back()].type});
  };
  for (const std::string& text : joins) {
    const ColumnPair pair = ColumnPair::parse(text);
    add(pair.result, pair.source);
  }
  for (const Field& field : right_->schema) {
    if (joins.empty() && !has_name(keys.fields, field.name)) {
      add(field.name, field.name);
    }
  }
}

TableData JoinColumns::table(const ColumnPtr& right_rows) const {
  TableData table = *left_;
  table.schema = fields_;
  for (const std::size_t column : added_) {
    table.columns.push_back(
        std::make_shared<RedirectedColumn>(right_->columns[column], right_rows));
  }
  return table;
}

TableData JoinColumns::pairs(const ColumnPtr& left_rows, const ColumnPtr& right_rows) const {
  TableData pairs = table(right_rows);
  for (ColumnPtr& column : std::span(pairs.columns).first(left_->columns.size())) {
    column = std::make_shared<RedirectedColumn>(column, left_rows);
  }
  return {pairs.schema, pairs.columns, nullptr, Growth::Any};
}

void JoinColumns::mark_added(const ColumnSet& right_columns, ColumnSet& modified) const {
  for (std::size_t index = 0; index < added_.size(); ++index) {
    if (right_columns.has(added_[index])) {
      modified.add(left_->schema.size() + index);
    }
  }
}

void JoinColumns::mark_all_added(ColumnSet& modified) const {
  for (std::size_t column = left_->schema.size(); column < fields_.size(); ++column) {
    modified.add(column);
  }
}

} // namespace tickgraph
