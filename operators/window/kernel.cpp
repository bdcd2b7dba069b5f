#include "operators/window/kernel.hpp"

namespace tickgraph::window {

void Results::add_missing(std::size_t slot, Presence presence) {
  nulls.push_back(slot);
  if (presence == Presence::Overflow) {
    overflows.push_back(slot);
  }
}

Sheet::Sheet(Type type, std::size_t size, const Buffer& cells)
    : dictionary_(type.is_coded() ? std::make_shared<Dictionary>() : nullptr),
      chunk_(cells ? Chunk(type, size, cells, 0, {}, dictionary_)
                   : Chunk(type, size, dictionary_)) {}

void Sheet::set_nulls(const Results& results) {
  std::uint64_t* const valid = results.nulls.empty() ? nullptr : chunk_.mutable_validity();
  for (const std::size_t slot : results.nulls) {
    clear_bit(valid, slot);
  }
}

} // namespace tickgraph::window
