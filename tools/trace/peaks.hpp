#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace tickgraph::trace {

/// Thins out a long series by keeping the highest item of each stretch, so that no spike is lost.
template <class Item> class Peaks {
public:
  struct Peak {
    std::int64_t height;
    Item item;
  };

  /// Calls `make` only if the item is the highest of its stretch so far.
  template <class Make> void add(std::int64_t height, Make make) {
    if (count_++ / stretch_ == peaks_.size()) {
      peaks_.push_back({height, make()});
    } else if (height > peaks_.back().height) {
      peaks_.back() = {height, make()};
    }
  }

  /// Doubles the stretches.
  void halve() {
    std::vector<Peak> kept;
    kept.reserve(peaks_.size());
    for (std::size_t index = 0; index < peaks_.size(); index += 2) {
      const bool second =
          index + 1 < peaks_.size() && peaks_[index + 1].height > peaks_[index].height;
      kept.push_back(std::move(peaks_[index + (second ? 1 : 0)]));
    }
    peaks_ = std::move(kept);
    stretch_ *= 2;
  }

  [[nodiscard]] const std::vector<Peak>& peaks() const { return peaks_; }
  /// How many items each peak stands for.
  [[nodiscard]] std::size_t stretch() const { return stretch_; }

private:
  std::vector<Peak> peaks_;
  std::size_t count_ = 0;
  std::size_t stretch_ = 1;
};

} // namespace tickgraph::trace
