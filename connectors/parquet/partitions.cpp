#include "connectors/parquet/partitions.hpp"

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "connectors/formats.hpp"
#include "storage/arrow_reader.hpp"

#include <arrow/util/uri.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>

namespace tickgraph {
namespace {

namespace fs = std::filesystem;

/// Writers keep their logs, checksums and unfinished files under such names.
bool is_hidden(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  const bool names_key = name.find('=') != std::string::npos && entry.is_directory();
  return name.starts_with('.') || (name.starts_with('_') && !names_key);
}

/// Writers give their files all kinds of names, so any other name leaves it to the first bytes. A
/// file that is in doubt counts, and opening it then says what is wrong.
bool is_data(const fs::directory_entry& entry) {
  FileName name(entry.path());
  name.compression = {};
  if (name.is_parquet() || name.extension.empty()) {
    return !entry.is_directory();
  }
  if (!entry.is_regular_file()) {
    return false;
  }
  std::ifstream file(entry.path(), std::ios::binary);
  std::string magic(4, ' ');
  file.read(magic.data(), std::ssize(magic));
  return !file.is_open() || magic == "PAR1" || magic == "PARE";
}

/// Puts part-2 before part-10: each name comes with its numbers led by their lengths, and then as
/// it is.
std::vector<std::string> place_in_order(const fs::path& path) {
  constexpr const char* digits = "0123456789";
  std::vector<std::string> place;
  for (const fs::path& part : path) {
    std::string name = part;
    for (std::size_t at = name.find_first_of(digits); at != std::string::npos;) {
      const std::size_t end = std::min(name.find_first_not_of(digits, at), name.size());
      const std::size_t length = end - std::min(name.find_first_not_of('0', at), end);
      name.replace(at, end - length - at, std::string{'0', static_cast<char>(length)});
      at = name.find_first_of(digits, at + 2 + length);
    }
    place.insert(place.end(), {name, part.native()});
  }
  return place;
}

std::vector<fs::path> files_under(const fs::path& directory) {
  std::map<std::vector<std::string>, fs::path> found;
  for (fs::recursive_directory_iterator entry(directory,
                                              fs::directory_options::follow_directory_symlink);
       entry != fs::recursive_directory_iterator(); ++entry) {
    if (is_hidden(*entry)) {
      entry.disable_recursion_pending();
    } else if (is_data(*entry)) {
      found.emplace(place_in_order(entry->path().lexically_relative(directory)), entry->path());
    }
  }
  if (found.empty()) {
    fail(ErrorKind::BadInput, "{}: the directory has no Parquet file", directory.string());
  }
  std::vector<fs::path> files(found.size());
  std::ranges::transform(found, files.begin(), [](const auto& file) { return file.second; });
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
        if (std::ranges::count(names, names.back()) > 1) {
          fail(ErrorKind::BadInput, "{}: two of its folders name the key '{}'", file.string(),
               names.back());
        }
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
