#pragma once

#include <cstddef>

namespace tickgraph {

/// Rids a map of dead entries each time it has doubled, so that an insert costs a constant.
class Purger {
public:
  template <class Map, class IsDead> void before_insert(Map& map, IsDead is_dead) {
    if (map.size() >= next_size_) {
      erase_if(map, is_dead);
      next_size_ = 2 * map.size() + 1;
    }
  }

private:
  std::size_t next_size_ = 1;
};

} // namespace tickgraph
