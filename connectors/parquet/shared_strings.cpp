#include "connectors/parquet/shared_strings.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// A column starts a new dictionary, so that a scan does not keep every string, when it is larger
/// than this and than a few of its dictionary pages.
constexpr std::size_t most_shared_bytes = 8 << 20;
constexpr std::size_t most_shared_pages = 4;

} // namespace

Chunk SharedStrings::intern(Type type, std::size_t count, std::size_t bytes,
                            const std::function<std::string_view(std::size_t)>& text_at) {
  const std::scoped_lock lock(mutex_);
  largest_page_ = std::max(largest_page_, bytes);
  if (!interner_ || interner_->dictionary()->bytes() >
                        std::max(most_shared_bytes, most_shared_pages * largest_page_)) {
    interner_.emplace();
  }
  Chunk rows(type, count, interner_->dictionary());
  std::vector<std::string_view> texts;
  for (std::size_t first = 0; first < count; first += texts.size()) {
    texts.resize(std::min<std::size_t>(count - first, 256));
    for (std::size_t index = 0; index < texts.size(); ++index) {
      texts[index] = text_at(first + index);
    }
    interner_->intern(texts, &rows.mutable_cells<std::uint32_t>()[first]);
  }
  return rows;
}

} // namespace tickgraph
