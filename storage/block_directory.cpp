#include "storage/block_directory.hpp"

#include "base/bits.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

constexpr std::size_t level_bits = 8;
constexpr std::size_t node_width = std::size_t{1} << level_bits;
constexpr std::size_t lowest_level = sparse_levels - 1;

using InUse = std::array<std::uint64_t, node_width / 64>;

std::uint64_t root_of(std::uint64_t number) { return number >> (sparse_levels * level_bits); }

std::size_t index_at(std::size_t level, std::uint64_t number) {
  return (number >> ((lowest_level - level) * level_bits)) % node_width;
}

} // namespace

struct BlockDirectory::Node {
  InUse* in_use;
  union {
    std::array<Node*, node_width> children;
    /// At the lowest level.
    std::array<Block*, node_width> blocks;
  };

  template <class Visit> void for_each_in_use(Visit&& visit) const {
    for_each_set_bit(in_use->data(), node_width, visit);
  }
};

namespace {

void visit_blocks(const BlockDirectory::Node& node, std::size_t level, std::uint64_t prefix,
                  const std::function<void(std::uint64_t, Block&)>& visit) {
  node.for_each_in_use([&](std::size_t index) {
    const std::uint64_t number = prefix << level_bits | index;
    if (level == lowest_level) {
      visit(number, *node.blocks[index]);
    } else {
      visit_blocks(*node.children[index], level + 1, number, visit);
    }
  });
}

} // namespace

BlockShapes block_shapes() {
  return {block_rows, sizeof(SavedCells), sizeof(BlockDirectory::Node), sizeof(InUse)};
}

BlockDirectory::~BlockDirectory() {
  for (const Block* block : dense_) {
    delete block;
  }
  for (const auto& [prefix, node] : roots_) {
    delete_tree(node, 0);
  }
}

BlockDirectory::Window BlockDirectory::window_at(std::uint64_t number) const {
  if (number < dense_.size()) {
    return {dense_.data(), 0, dense_.size()};
  }
  const auto root = roots_.find(root_of(number));
  const Node* node = root != roots_.end() ? root->second : nullptr;
  for (std::size_t level = 0; level < lowest_level && node != nullptr; ++level) {
    node = node->children[index_at(level, number)];
  }
  if (node == nullptr) {
    static Block* const no_block = nullptr;
    return {&no_block, number, 1};
  }
  return {node->blocks.data(), number - number % node_width, node_width};
}

Block& BlockDirectory::add(std::uint64_t number, Block block) {
  auto owned = std::make_unique<Block>(std::move(block));
  if (layout_ == Layout::Dense) {
    dense_.resize(std::max<std::size_t>(dense_.size(), number + 1));
    newest_ = window_at(number);
    return *(dense_[number] = owned.release());
  }
  auto root = roots_.find(root_of(number));
  if (root == roots_.end()) {
    root = roots_.emplace(root_of(number), new_node(0)).first;
  }
  Node* node = root->second;
  for (std::size_t level = 0; level < lowest_level; ++level) {
    Node*& child = node->children[index_at(level, number)];
    if (child == nullptr) {
      child = new_node(level + 1);
      set_bit(node->in_use->data(), index_at(level, number));
    }
    node = child;
  }
  set_bit(node->in_use->data(), index_at(lowest_level, number));
  newest_ = window_at(number);
  return *(node->blocks[index_at(lowest_level, number)] = owned.release());
}

void BlockDirectory::erase(std::uint64_t number) {
  if (layout_ == Layout::Dense) {
    delete std::exchange(dense_[number], nullptr);
    return;
  }
  const auto root = roots_.find(root_of(number));
  if (erase_below(*root->second, 0, number)) {
    delete_node(root->second, 0);
    roots_.erase(root);
  }
}

/// Returns whether that left the node empty.
bool BlockDirectory::erase_below(Node& node, std::size_t level, std::uint64_t number) {
  const std::size_t index = index_at(level, number);
  if (level == lowest_level) {
    delete std::exchange(node.blocks[index], nullptr);
  } else if (erase_below(*node.children[index], level + 1, number)) {
    delete_node(std::exchange(node.children[index], nullptr), level + 1);
  } else {
    return false;
  }
  clear_bit(node.in_use->data(), index);
  return *node.in_use == InUse{};
}

void BlockDirectory::for_each(const std::function<void(std::uint64_t, Block&)>& visit) const {
  for (std::size_t number = 0; number < dense_.size(); ++number) {
    if (dense_[number] != nullptr) {
      visit(number, *dense_[number]);
    }
  }
  for (const auto& [prefix, node] : roots_) {
    visit_blocks(*node, 0, prefix, visit);
  }
}

BlockDirectory::Node* BlockDirectory::new_node(std::size_t level) {
  const PoolFamily& pools = recyclers_.sparse_level(level);
  auto* in_use = new (pools.in_use->borrow()) InUse{};
  try {
    return new (pools.of(element_).borrow()) Node{in_use, {}};
  } catch (...) {
    pools.in_use->give_back(in_use);
    throw;
  }
}

void BlockDirectory::delete_node(Node* node, std::size_t level) {
  if (newest_.blocks == node->blocks.data()) {
    newest_ = {};
  }
  const PoolFamily& pools = recyclers_.sparse_level(level);
  pools.in_use->give_back(node->in_use);
  pools.of(element_).give_back(node);
}

void BlockDirectory::delete_tree(Node* node, std::size_t level) {
  node->for_each_in_use([&](std::size_t index) {
    if (level == lowest_level) {
      delete node->blocks[index];
    } else {
      delete_tree(node->children[index], level + 1);
    }
  });
  delete_node(node, level);
}

} // namespace tickgraph
