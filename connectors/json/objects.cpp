#include "connectors/json/objects.hpp"

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "connectors/column_names.hpp"
#include "connectors/csv/columns.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

namespace tickgraph::json {
namespace {

constexpr std::size_t deepest_nesting = Type::deepest_vector;
/// A block's rows times its keys, which is what its columns take however few values it has.
constexpr std::size_t most_cells = std::size_t{1} << 20;

/// Files what Boost's parser finds under the keys. The parser hands over numbers as they are
/// written, so none is rounded before its column has a type.
class Collector {
public:
  using Part = boost::json::string_view;
  using Problem = boost::system::error_code;

  static constexpr std::size_t max_object_size = -1;
  static constexpr std::size_t max_array_size = -1;
  static constexpr std::size_t max_key_size = -1;
  static constexpr std::size_t max_string_size = -1;

  void add_key(const std::string& name) {
    check_column_count(keys.size() + 1);
    by_name_.emplace(name, keys.size());
    keys.push_back({name});
  }

  /// Its lines have at most `bytes`.
  void begin_block(std::size_t bytes) {
    for (Key& key : keys) {
      key.levels.resize(1);
      key.levels[0].clear();
    }
    lines.clear();
    texts_.clear();
    texts_.reserve(bytes);
    text_start_ = depth_ = 0;
    name_.clear();
  }

  bool on_object_begin(Problem&) {
    if (depth_++ > 0 && key_ != nullptr) {
      fail(ErrorKind::BadInput,
           "line {}: '{}' holds an object, which no column can; list the other keys in 'columns'",
           lines.back(), key_->name);
    }
    return true;
  }
  bool on_object_end(std::size_t, Problem&) {
    --depth_;
    key_ = nullptr;
    return true;
  }

  bool on_array_begin(Problem&) {
    add({});
    ++depth_;
    return true;
  }
  bool on_array_end(std::size_t items, Problem&) {
    --depth_;
    if (key_ != nullptr) {
      key_->levels[depth_ - 1].back().items = static_cast<std::uint32_t>(items);
    }
    return true;
  }

  bool on_key_part(Part part, std::size_t, Problem&) {
    name_.append(part.data(), part.size());
    return true;
  }
  bool on_key(Part last, std::size_t, Problem&) {
    if (depth_ == 1) {
      choose_key(name_.append(last.data(), last.size()));
    }
    name_.clear();
    return true;
  }

  bool on_string_part(Part part, std::size_t, Problem&) { return append(part); }
  bool on_string(Part last, std::size_t, Problem&) { return add({finish(last), true}); }
  bool on_number_part(Part part, Problem&) { return append(part); }
  bool on_int64(std::int64_t, Part last, Problem&) { return add({finish(last)}); }
  bool on_uint64(std::uint64_t, Part last, Problem&) { return add({finish(last)}); }
  bool on_double(double, Part last, Problem&) { return add({finish(last)}); }
  bool on_bool(bool value, Problem&) { return add({value ? "true" : "false"}); }
  bool on_null(Problem&) { return add({}); }

  static bool on_document_begin(Problem&) { return true; }
  static bool on_document_end(Problem&) { return true; }
  static bool on_comment_part(Part, Problem&) { return true; }
  static bool on_comment(Part, Problem&) { return true; }

  std::vector<Key> keys;
  std::vector<std::int64_t> lines;
  bool takes_new_keys = true;

private:
  [[nodiscard]] std::uint32_t row() const { return static_cast<std::uint32_t>(lines.size() - 1); }

  /// A key stands for one with its usable name, unless the text has had that one.
  Key* find_key(const std::string& name) {
    auto found = by_name_.find(name);
    if (found == by_name_.end() && takes_new_keys) {
      add_key(name);
      found = by_name_.find(name);
    }
    const bool is_exact = found != by_name_.end();
    if (!is_exact && !name.empty()) {
      found = by_name_.find(usable_name(name, 0));
    }
    if (found == by_name_.end()) {
      return nullptr;
    }
    Key& key = keys[found->second];
    if (!is_exact && key.was_met_by_name) {
      return nullptr;
    }
    if (!key.met_as.empty() && key.met_as != name) {
      fail(ErrorKind::BadInput,
           "line {}: the keys '{}' and '{}' both give the column '{}'; list both in 'columns'",
           lines.back(), key.met_as, name, key.name);
    }
    key.was_met_by_name = is_exact;
    if (!is_exact) {
      key.met_as = name;
    }
    return &key;
  }

  void choose_key(const std::string& name) {
    key_ = find_key(name);
    if (key_ != nullptr && !key_->levels[0].empty() && key_->levels[0].back().row == row()) {
      fail(ErrorKind::BadInput, "line {}: the object has the key '{}' twice", lines.back(), name);
    }
  }

  bool append(Part part) {
    texts_.append(part.data(), part.size());
    return true;
  }

  std::string_view finish(Part last) {
    append(last);
    return std::string_view(texts_).substr(std::exchange(text_start_, texts_.size()));
  }

  bool add(csv::Cell cell) {
    if (key_ != nullptr) {
      key_->levels.resize(std::max(key_->levels.size(), depth_));
      key_->levels[depth_ - 1].push_back({cell, row()});
    }
    return true;
  }

  boost::unordered_flat_map<std::string, std::size_t> by_name_;
  /// The one whose value is being parsed, unless it is passed over.
  Key* key_ = nullptr;
  /// The objects and arrays that are open.
  std::size_t depth_ = 0;
  std::string name_;
  /// The cells point into it, so it must not grow past what was reserved.
  std::string texts_;
  std::size_t text_start_ = 0;
};

boost::json::parse_options parse_options() {
  boost::json::parse_options options;
  options.max_depth = deepest_nesting;
  return options;
}

[[noreturn]] void refuse_text(std::int64_t line, std::string_view rest) {
  const bool is_non_finite = rest.starts_with("NaN") || rest.starts_with("Infinity");
  fail(ErrorKind::BadInput, "line {}: {}; {}", line,
       rest.empty() ? "it ends within an object"
                    : fmt::format("'{}' is out of place", csv::shortened(rest)),
       is_non_finite ? "JSON has no such number, so put it in quotes or write null"
                     : "each line must hold one JSON object");
}

} // namespace

struct ObjectReader::Parser : boost::json::basic_parser<Collector> {
  Parser() : basic_parser(parse_options()) {}

  void parse(std::string_view object, std::int64_t line) {
    if (object[0] != '{') {
      refuse_text(line, object);
    }
    handler().lines.push_back(line);
    reset();
    boost::system::error_code problem;
    const std::size_t taken = write_some(/*more=*/false, object.data(), object.size(), problem);
    if (problem == boost::json::error::too_deep) {
      tickgraph::fail(ErrorKind::BadInput, "line {}: the nesting is deeper than the limit of {}",
                      line, deepest_nesting);
    }
    if (problem || taken < object.size()) {
      refuse_text(line, object.substr(taken));
    }
  }
};

ObjectReader::ObjectReader() : parser_(std::make_unique<Parser>()) {}

ObjectReader::ObjectReader(const std::vector<std::string>& keys) : ObjectReader() {
  for (const std::string& key : keys) {
    parser_->handler().add_key(key);
  }
  parser_->handler().takes_new_keys = false;
}

ObjectReader::ObjectReader(ObjectReader&&) noexcept = default;
ObjectReader::~ObjectReader() = default;

bool ObjectReader::next_block(csv::Text& text) {
  if (text.window().empty() && !text.extend()) {
    return false;
  }
  std::string_view rest = text.window();
  parser_->handler().begin_block(rest.size());
  for (auto line = text.line(); !rest.empty() && lines().size() * keys().size() < most_cells;
       ++line) {
    const std::string_view whole = csv::first_line(rest);
    rest.remove_prefix(whole.size());
    const auto object = csv::trim(whole.substr(0, whole.find_last_not_of("\r\n") + 1));
    if (!object.empty()) {
      parser_->parse(object, line);
    }
  }
  text.consume(text.window().size() - rest.size());
  return true;
}

const std::vector<Key>& ObjectReader::keys() const { return parser_->handler().keys; }
const std::vector<std::int64_t>& ObjectReader::lines() const { return parser_->handler().lines; }

} // namespace tickgraph::json
