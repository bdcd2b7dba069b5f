#pragma once

#include "connectors/csv/spellings.hpp"
#include "connectors/csv/text.hpp"

#include <vector>

namespace tickgraph::json {

/// A value as the text has it.
struct Token {
  /// A string is quoted, and null and an array are blank.
  csv::Cell cell{};
  /// Of its object, in the block.
  std::uint32_t row = 0;
  /// The length of an array.
  std::optional<std::uint32_t> items{};
};

/// What a block's objects have under one key.
struct Key {
  [[nodiscard]] bool was_met() const { return was_met_by_name || !met_as.empty(); }

  std::string name;
  /// First its values, then the items of those that are arrays, then their items, and so on.
  std::vector<std::vector<Token>> levels = {{}};
  // These count earlier blocks too.
  bool was_met_by_name = false;
  /// The key of the text that stands for it, if that is spelled otherwise.
  std::string met_as{};
};

/// Goes through JSON Lines a block at a time. Only the keys that an object has take time or room.
class ObjectReader {
public:
  /// It takes every key that it meets.
  ObjectReader();
  /// It knows a key by its `usable_name` too, and passes over all others, whatever they hold.
  explicit ObjectReader(const std::vector<std::string>& keys);
  ObjectReader(ObjectReader&&) noexcept;
  ~ObjectReader();

  /// Returns false if `text` has no more lines. Throws `ErrorKind::BadInput`, naming the line.
  bool next_block(csv::Text& text);

  [[nodiscard]] const std::vector<Key>& keys() const;
  /// The line of each of the block's objects.
  [[nodiscard]] const std::vector<std::int64_t>& lines() const;

private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

} // namespace tickgraph::json
