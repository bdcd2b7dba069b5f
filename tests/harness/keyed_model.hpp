#pragma once

#include "tests/harness/frame.hpp"

#include <map>

namespace tickgraph::harness {

/// The twin of a keyed input table. A removed key is forgotten at once, and so returns last.
class KeyedModel {
public:
  explicit KeyedModel(std::vector<std::size_t> key_columns)
      : key_columns_(std::move(key_columns)) {}

  [[nodiscard]] Row key_of(const Row& row) const { return pick(row, key_columns_); }

  void add(const Row& row) {
    const std::size_t place = places_.try_emplace(key_of(row), slots_.size()).first->second;
    slots_.resize(std::max(slots_.size(), place + 1));
    slots_[place] = row;
  }
  void remove(const Row& key) {
    if (const auto found = places_.find(key); found != places_.end()) {
      slots_[found->second].reset();
      places_.erase(found);
    }
  }

  [[nodiscard]] std::vector<Row> rows() const {
    std::vector<Row> rows;
    for (const std::optional<Row>& slot : slots_) {
      if (slot) {
        rows.push_back(*slot);
      }
    }
    return rows;
  }

private:
  std::vector<std::size_t> key_columns_;
  std::map<Row, std::size_t, RowLess> places_;
  std::vector<std::optional<Row>> slots_;
};

} // namespace tickgraph::harness
