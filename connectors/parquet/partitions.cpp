#include "connectors/parquet/partitions.hpp"

#include "base/errors.hpp"
#include "connectors/formats.hpp"
#include "storage/arrow_reader.hpp"

#include <arrow/util/uri.h>

#include <algorithm>
#include <charconv>

namespace tickgraph {
namespace {

namespace fs = std::filesystem;

/// Writers keep their logs, checksums and unfinished files under such names.
bool is_hidden(const std::string& name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos);
}

std::vector<fs::path> files_under(const fs::path& directory) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(directory,
                                              fs::directory_options::follow_directory_symlink);
       entry != fs::recursive_directory_iterator(); ++entry) {
    if (is_hidden(entry->path().filename())) {
      entry.disable_recursion_pending();
    } else if (const FileName name(entry->path());
               !entry->is_directory() && (name.is_parquet() || name.extension.empty())) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) {
    fail(ErrorKind::BadInput, "{}: the directory has no Parquet file", directory.string());
  }
  std::ranges::sort(files);
  return files;
}

/// Nothing unless the value is written just so, which keeps "007" text.
std::optional<Value> parse_as(Type type, const std::string& text) try {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  const Value value = type == Type::Long   ? Value(number)
                      : type == Type::Bool ? Value(text == "true")
                                           : Value(parse_date(text));
  return value.to_string() == text ? std::optional(value) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

/// Gives a key of strings the first other type that all of them have.
void settle_type(Partitions::Key& key) {
  if (std::ranges::all_of(key.values, &Value::is_null)) {
    return;
  }
  for (const Type type : {Type::Long, Type::Date, Type::Bool}) {
    std::vector<Value> values;
    for (const Value& text : key.values) {
      const auto value = text.is_null() ? Value::null(type) : parse_as(type, text.as_string());
      if (!value) {
        break;
      }
      values.push_back(*value);
    }
    if (values.size() == key.values.size()) {
      key = {key.name, type, std::move(values)};
      return;
    }
  }
}

} // namespace

Partitions::Partitions(const fs::path& path) {
  if (std::error_code problem; !fs::is_directory(path, problem)) {
    files = {path};
    return;
  }
  try {
    files = files_under(path);
  } catch (const fs::filesystem_error& error) {
    fail(ErrorKind::BadInput, "{}: {}", path.string(), error.what());
  }
  for (const fs::path& file : files) {
    std::vector<std::string> names;
    std::vector<Value> values;
    for (const fs::path& folder : file.lexically_relative(path).parent_path()) {
      const std::string_view text = folder.native();
      if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
        const std::string value = arrow::util::UriUnescape(text.substr(equals + 1));
        if (!is_utf8(value)) {
          fail(ErrorKind::BadInput, "{}: a partition's value is not UTF-8", file.string());
        }
        names.push_back(arrow::util::UriUnescape(text.substr(0, equals)));
        values.push_back(value == "__HIVE_DEFAULT_PARTITION__" ? Value::null(Type::String) : value);
      }
    }
    for (std::size_t key = 0; &file == files.data() && key < names.size(); ++key) {
      keys.push_back({names[key], Type::String, {}});
    }
    if (!std::ranges::equal(names, keys, {}, {}, &Key::name)) {
      fail(ErrorKind::BadInput, "{} is not partitioned by the same keys as {}", file.string(),
           files[0].string());
    }
    for (std::size_t key = 0; key < keys.size(); ++key) {
      keys[key].values.push_back(values[key]);
    }
  }
  std::ranges::for_each(keys, settle_type);
}

} // namespace tickgraph
