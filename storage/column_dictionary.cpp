#include "storage/column_dictionary.hpp"

namespace tickgraph {
namespace {

constexpr std::size_t rows_to_judge_by = 1 << 17;
/// A dictionary this small is not worth the codes that operators have cached for it.
constexpr std::size_t harmless_bytes = 1 << 18;

} // namespace

bool ColumnDictionary::prepare_for(const DictionaryPtr& incoming) {
  if (incoming == current_ || plain_) {
    return false;
  }
  if (!current_ && incoming->is_distinct()) {
    current_ = incoming;
  } else if (!interner_) {
    restart();
  } else if (plain_rows_ >= rows_to_judge_by && plain_entries_ * 100 > plain_rows_ * 98) {
    interner_.reset();
    current_ = plain_ = std::make_shared<Dictionary>();
  } else {
    return false;
  }
  return true;
}

Chunk ColumnDictionary::translate(const Chunk& values) {
  if (values.dictionary() == current_) {
    return values;
  }
  return plain_ ? append(values) : intern(values);
}

Chunk ColumnDictionary::intern(const Chunk& values) {
  const std::size_t entries_before = interner_->size();
  Chunk encoded = interner_->recode(values);
  if (!values.dictionary()->is_distinct()) {
    plain_rows_ += values.size();
    plain_entries_ += interner_->size() - entries_before;
  }
  return encoded;
}

Chunk ColumnDictionary::append(const Chunk& values) {
  Chunk encoded(values.type(), values.size(), plain_);
  encoded.add_nulls_of(values);
  const auto codes = encoded.mutable_cells<std::uint32_t>();
  for (std::size_t row = 0; row < codes.size(); ++row) {
    codes[row] =
        values.is_null(row) || values.text(row).empty() ? 0 : plain_->append(values.text(row));
  }
  return encoded;
}

bool ColumnDictionary::has_outgrown() const {
  return (interner_ || plain_) && current_->bytes() > 2 * live_bytes_ + harmless_bytes;
}

void ColumnDictionary::note_all_live() { live_bytes_ = current_->bytes(); }

void ColumnDictionary::restart() {
  interner_ = std::make_unique<Interner>();
  plain_.reset();
  plain_rows_ = plain_entries_ = 0;
  current_ = interner_->dictionary();
}

} // namespace tickgraph
