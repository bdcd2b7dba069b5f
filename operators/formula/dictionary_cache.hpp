#pragma once

#include "base/purger.hpp"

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
    purger_.before_insert(states_, [](const auto& entry) { return entry.first.expired(); });
    return states_[dictionary];
  }

private:
  std::mutex mutex_;
  std::map<std::weak_ptr<const Dictionary>, State, std::owner_less<>> states_;
  Purger purger_;
};

} // namespace tickgraph::formula
