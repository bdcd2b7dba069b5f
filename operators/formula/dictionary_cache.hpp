#pragma once

#include <tickgraph/dictionary.hpp>

#include <map>
#include <mutex>

namespace tickgraph::formula {

/// A `State` for each living dictionary that it is shown. Any thread may ask for one; what it
/// holds must synchronize itself.
template <class State> class DictionaryCache {
public:
  /// Valid for as long as the caller holds the dictionary.
  State& of(const DictionaryPtr& dictionary) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = states_.find(dictionary); found != states_.end()) {
      return found->second;
    }
    if (states_.size() >= purge_at_) {
      std::erase_if(states_, [](const auto& entry) { return entry.first.expired(); });
      purge_at_ = 2 * states_.size() + 1;
    }
    return states_[dictionary];
  }

private:
  std::mutex mutex_;
  std::map<std::weak_ptr<const Dictionary>, State, std::owner_less<>> states_;
  std::size_t purge_at_ = 1;
};

} // namespace tickgraph::formula
