#pragma once

#include "base/purger.hpp"
#include "recycler/heap.hpp"

#include <tickgraph/dictionary.hpp>

#include <map>
#include <memory>
#include <span>

namespace tickgraph {

/// Remembers something for each code of each dictionary that it is shown, so that a string is
/// looked at once and not once a row. It keeps no dictionary alive. For one thread at a time.
template <class T> class CodeMap {
public:
  explicit CodeMap(T unknown) : unknown_(unknown) {}

  /// A slot for each of the dictionary's present codes; new slots hold `unknown`.
  std::span<T> of(const DictionaryPtr& dictionary) {
    auto found = slots_.find(dictionary);
    if (found == slots_.end()) {
      purger_.before_insert(slots_, [](const auto& entry) { return entry.first.expired(); });
      found = slots_.emplace(dictionary, Array<T>()).first;
    }
    found->second.resize(dictionary->size(), unknown_);
    return found->second;
  }

private:
  std::map<std::weak_ptr<const Dictionary>, Array<T>, std::owner_less<>> slots_;
  Purger purger_;
  T unknown_;
};

} // namespace tickgraph
