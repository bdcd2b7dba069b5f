#pragma once

#include "storage/interner.hpp"

#include <memory>

namespace tickgraph {

/// Chooses the dictionary that a column writes its strings or vectors in.
///
/// It shares the first distinct dictionary that arrives, which makes writing a copy of codes. When
/// another arrives it interns into one of its own, and stops hashing if values hardly repeat.
class ColumnDictionary {
public:
  /// Gets ready for values in `incoming`. Returns whether that changed the current dictionary.
  bool prepare_for(const DictionaryPtr& incoming);
  /// The same rows in the current dictionary.
  Chunk translate(const Chunk& values);
  [[nodiscard]] const DictionaryPtr& current() const { return current_; }
  /// Whether a whole block may keep the dictionary that it came with, since hashing would not pay.
  [[nodiscard]] bool keeps_foreign_blocks() const { return plain_ != nullptr; }

  /// Whether its own dictionary has doubled since `note_all_live`, and so may be mostly dead.
  [[nodiscard]] bool has_outgrown() const;
  void note_all_live();
  /// Starts an empty dictionary. Blocks go on naming the old one until they are encoded again.
  void restart();

private:
  Chunk intern(const Chunk& values);
  Chunk append(const Chunk& values);

  DictionaryPtr current_;
  std::unique_ptr<Interner> interner_;
  std::shared_ptr<Dictionary> plain_;
  /// Rows that came with plain dictionaries, and the entries that they added.
  std::size_t plain_rows_ = 0;
  std::size_t plain_entries_ = 0;
  std::size_t live_bytes_ = 0;
};

} // namespace tickgraph
