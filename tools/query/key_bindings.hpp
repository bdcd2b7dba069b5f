#pragma once

#include "tools/query/json.hpp"

#include <functional>

namespace tickgraph {

/// The keys that an object may have, and what to do with each.
class KeyBindings {
public:
  template <class Target, class Read> void bind(std::string name, Target& target, Read read) {
    names_.push_back(std::move(name));
    readers_.emplace_back(
        [&target, read](const Json& value) { target = std::invoke(read, value); });
  }

  void read(const Json& object) const {
    object.allow_only(names_);
    for (std::size_t index = 0; index < names_.size(); ++index) {
      if (const Json* value = object.find(names_[index])) {
        value->at("", [&] { readers_[index](*value); });
      }
    }
  }

private:
  std::vector<std::string> names_;
  std::vector<std::function<void(const Json&)>> readers_;
};

} // namespace tickgraph
