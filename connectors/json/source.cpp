#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"
#include "connectors/formats.hpp"
#include "connectors/json/decoder.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>

#include <algorithm>

namespace tickgraph {
namespace json {
namespace {

/// An instant or a date if it is one in ISO 8601, and otherwise a string.
Type type_of_text(std::string_view text, bool has_zone) {
  const auto moment =
      text.size() >= 10 && text[4] == '-' ? csv::read_moment(text, true) : std::nullopt;
  if (moment && !moment->nanos_of_day) {
    return Type::Date;
  }
  return moment && (has_zone || !moment->zone.empty()) ? Type::Instant : Type::String;
}

/// `Type::Null` where no value shows it.
Type type_of(const arrow::DataType& type, const std::string& key) {
  switch (type.id()) {
  case arrow::Type::NA:
    return Type::Null;
  case arrow::Type::BOOL:
    return Type::Bool;
  case arrow::Type::INT64:
    return Type::Long;
  case arrow::Type::DOUBLE:
    return Type::Double;
  case arrow::Type::LIST:
    return Type::vector_of(type_of(*type.field(0)->type(), key));
  case arrow::Type::STRUCT:
    fail(ErrorKind::BadInput, "'{}' holds objects, which no column can", key);
  default:
    return Type::String;
  }
}

/// A type for the values of both. If there is none, reading them names the line that does not fit.
Type common_type(Type first, Type later) {
  if (first == later || first == Type::Null || later == Type::Null) {
    return first == Type::Null ? later : first;
  }
  if (first.is_vector() && later.is_vector()) {
    return Type::vector_of(common_type(first.element(), later.element()));
  }
  if (first.is_number() && later.is_number()) {
    return Type::Double;
  }
  return first == Type::Instant || first == Type::Date ? Type::String : first;
}

Type string_if_unknown(Type type) {
  if (type.is_vector()) {
    return Type::vector_of(string_if_unknown(type.element()));
  }
  return type == Type::Null ? Type::String : type;
}

/// The type of a key that has strings such as "NaN" beside values of `type`.
Type with_non_finite(Type type) {
  if (type.is_vector()) {
    return Type::vector_of(with_non_finite(type.element()));
  }
  return type == Type::Null || type.is_number() ? Type::Double : common_type(type, Type::String);
}

/// The keys of all the file's objects, in the order in which they first show.
struct Survey {
  Survey(const std::filesystem::path& path, bool has_zone) {
    for (csv::Text text(path, ""); !text.window().empty() || text.extend();
         text.consume(text.window().size())) {
      add(text, has_zone);
    }
    if (keys.empty()) {
      fail(ErrorKind::BadInput, "the file has no object with a key");
    }
    for (const std::string& key : non_finite_keys) {
      types[key] = with_non_finite(types[key]);
    }
  }

  void add(const csv::Text& text, bool has_zone) {
    // Arrow takes dates, and times with no zone, for instants in UTC, so ask for the text itself.
    Block block = Block::parse(text, texts, Block::OtherKeys::Infer);
    non_finite_keys.insert(block.non_finite_keys.begin(), block.non_finite_keys.end());
    const std::size_t known_texts = texts.size();
    for (const auto& field : std::span(block.rows->schema()->fields()).subspan(known_texts)) {
      const Type type = type_of(*field->type(), field->name());
      note(field->name(), type == Type::String ? Type::Null : type);
      if (type == Type::String) {
        texts.push_back(field->WithType(arrow::utf8()));
      }
    }
    if (texts.size() > known_texts) {
      block = Block::parse(text, texts, Block::OtherKeys::Infer);
    }
    for (std::size_t index = 0; index < texts.size(); ++index) {
      const arrow::StringArray strings(block.rows->column_data()[index]);
      Type type;
      for (std::int64_t row = 0; row < strings.length() && type != Type::String; ++row) {
        if (strings.IsValid(row)) {
          type = common_type(type, type_of_text(strings.GetView(row), has_zone));
        }
      }
      note(texts[index]->name(), type);
    }
  }

  void note(const std::string& key, Type type) {
    const auto [known, is_new] = types.try_emplace(key);
    known->second = common_type(known->second, type);
    if (is_new) {
      keys.push_back(key);
    }
  }

  std::vector<std::string> keys;
  std::map<std::string, Type> types;
  std::set<std::string> non_finite_keys;
  /// The keys that have had strings.
  arrow::FieldVector texts;
};

class Source final : public RecordBatchSource {
public:
  Source(const std::filesystem::path& path, const Schema& schema, Decoder decoder)
      : RecordBatchSource(path, *to_arrow(schema)), text_(path, ""), decoder_(std::move(decoder)) {}

private:
  std::shared_ptr<arrow::RecordBatch> read() override { return decoder_.next(text_); }

  csv::Text text_;
  Decoder decoder_;
};

} // namespace
} // namespace json

std::unique_ptr<BatchSource> open_json_lines(const std::filesystem::path& path,
                                             const JsonOptions& options) try {
  const json::Survey survey(path, !options.time_zone.empty());
  std::vector<Field> fields;
  fields.reserve(survey.keys.size());
  for (const std::string& name : usable_names(survey.keys)) {
    fields.push_back({name, json::string_if_unknown(survey.types.at(survey.keys[fields.size()]))});
  }
  for (const auto& [name, type] : options.types) {
    fields[find_column(name, survey.keys)].type = type;
  }
  return std::make_unique<json::Source>(
      path, fields, json::Decoder(fields, survey.keys, options.time_zone, "types"));
} catch (...) {
  throw error_in(path);
}

} // namespace tickgraph
