#include "storage/row_tree.hpp"

#include <algorithm>
#include <iterator>

namespace tickgraph::row_tree {
namespace {

std::uint64_t end_of(const Span& span) { return span.end(); }
std::uint64_t end_of(const Child& child) { return child.end; }

/// A search of a cold leaf would wait for one cache line after another.
void prefetch(const Spans& spans) {
  for (std::size_t index = 0; index < spans.size(); index += 64 / sizeof(Span)) {
    __builtin_prefetch(spans.data() + index);
  }
}

/// The first item from `first` on that ends after `word`, by a search without branches.
template <class Item> Item* first_ending_after(Item* first, std::size_t size, std::uint64_t word) {
  while (size > 1) {
    const std::size_t half = size / 2;
    first += end_of(first[half - 1]) <= word ? half : 0;
    size -= half;
  }
  return first + (size == 1 && end_of(*first) <= word ? 1 : 0);
}

void recount(Node& node) {
  node.count = 0;
  for (const Span span : node.spans) {
    node.count += span.count();
  }
  for (const Child& child : node.children) {
    node.count += child.count;
  }
}

Node& own(NodePtr& node) {
  if (node->references.load(std::memory_order_acquire) > 1) {
    node = new Node{{}, 0, node->count, node->spans, node->children};
  }
  return *node;
}

/// Joins the span at `index` with the one before it, if both are runs and they touch.
void fuse_runs(Spans& spans, std::size_t index) {
  if (index == 0 || index >= spans.size()) {
    return;
  }
  const Span before = spans[index - 1];
  if (before.is_run() && spans[index].is_run() && before.end() == spans[index].word()) {
    spans[index - 1] = {before.word(), spans[index].end(), all_bits};
    spans.erase(spans.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

void apply_to_leaf(Node& leaf, Span keys, Change change) {
  Spans& spans = leaf.spans;
  if (change == Change::Insert && !spans.empty() && spans.back().end() < keys.word()) {
    spans.push_back(keys);
    leaf.count += keys.count();
    return;
  }
  Span* found = first_ending_after(spans.data(), spans.size(), keys.word());
  const auto first = spans.begin() + (found - spans.data());
  auto last = first;
  for (; last != spans.end() && last->word() < keys.end(); ++last) {
    leaf.count -= last->count();
  }
  const std::uint64_t old_bits = first != last ? first->bits() : 0;
  const std::uint64_t bits =
      change == Change::Insert ? old_bits | keys.bits() : old_bits & ~keys.bits();

  std::array<Span, 3> pieces = {keys, keys, keys};
  std::size_t count = 0;
  const auto add_piece = [&](Span piece) {
    pieces[count++] = piece;
    leaf.count += piece.count();
  };
  if (first != last && first->word() < keys.word()) {
    add_piece({first->word(), keys.word(), all_bits});
  }
  const std::size_t middle = static_cast<std::size_t>(first - spans.begin()) + count;
  if (bits != 0) {
    add_piece({keys.word(), keys.end(), bits});
  }
  if (first != last && last[-1].end() > keys.end()) {
    add_piece({keys.end(), last[-1].end(), all_bits});
  }

  if (count == 1 && last - first == 1 && bits != all_bits) [[likely]] {
    *first = pieces[0];
    return;
  }
  const std::size_t replaced = std::min(count, static_cast<std::size_t>(last - first));
  const auto rest = spans.erase(std::copy_n(pieces.begin(), replaced, first), last);
  spans.insert(rest, pieces.data() + replaced, pieces.data() + count);
  if (bits == all_bits) {
    fuse_runs(spans, middle + 1);
    fuse_runs(spans, middle);
  }
}

template <class Items>
void move_items(Items& from, std::size_t first, std::size_t last, Items& to) {
  if (!from.empty()) {
    to.insert(to.end(), std::make_move_iterator(from.data() + first),
              std::make_move_iterator(from.data() + last));
  }
}

/// Moves the spans or children from `first` to before `last` to the end of `to`.
void move_part(Node& from, std::size_t first, std::size_t last, Node& to) {
  move_items(from.spans, first, last, to.spans);
  move_items(from.children, first, last, to.children);
  recount(to);
}

/// Cuts an overfull node of its own into even parts.
std::vector<NodePtr> split(Node& node) {
  const std::size_t width = node.width();
  std::vector<NodePtr> parts(divide_up(width, fanout * 3 / 4));
  for (std::size_t part = 0; part < parts.size(); ++part) {
    parts[part] = new Node;
    move_part(node, width * part / parts.size(), width * (part + 1) / parts.size(), *parts[part]);
  }
  return parts;
}

/// Drops empty children, splits overfull ones and joins small neighbours.
void rebalance(Node& node) {
  Array<Child> kept;
  kept.reserve(node.children.size() + 1);
  for (Child& child : node.children) {
    const std::size_t width = child.node->width();
    if (width > fanout) {
      for (NodePtr& part : split(*child.node)) {
        kept.emplace_back(std::move(part));
      }
    } else if (width > 0 && !kept.empty() && kept.back().node->width() + width <= fanout / 2) {
      move_part(own(child.node), 0, width, own(kept.back().node));
      kept.back() = Child(kept.back().node);
    } else if (width > 0) {
      kept.push_back(std::move(child));
    }
  }
  node.children = std::move(kept);
}

/// Applies the cursor's keys in words before `limit`, and passes them.
void apply_below(NodePtr& pointer, Cursor& keys, std::uint64_t limit, Change change) {
  Node& node = own(pointer);
  if (node.is_leaf()) {
    prefetch(node.spans);
    while (keys.valid() && keys.word() < limit) {
      const Span span(keys.word(), std::min(keys.end(), limit), keys.bits());
      apply_to_leaf(node, span, change);
      keys.seek(span.end());
    }
    return;
  }
  bool unbalanced = false;
  Child* const last = &node.children.back();
  for (Child* child = node.children.data(); keys.valid() && keys.word() < limit; ++child) {
    child = first_ending_after(child, static_cast<std::size_t>(last - child), keys.word());
    const std::size_t old_width = child->node->width();
    apply_below(child->node, keys, child == last ? limit : child->end, change);
    const Node& changed = *child->node;
    node.count += changed.count - child->count;
    child->count = changed.count;
    const std::size_t width = changed.width();
    child->end = width > 0 ? changed.end() : child->end;
    unbalanced = unbalanced || width > fanout || (width < old_width && width <= fanout / 4);
  }
  if (unbalanced) {
    rebalance(node);
  }
}

} // namespace

Child::Child(NodePtr child) : end(child->end()), count(child->count), node(std::move(child)) {}

void intrusive_ptr_release(Node* node) {
  if (node->references.load(std::memory_order_acquire) == 1 ||
      node->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete node;
  }
}

void Cursor::search() {
  if (leaf_end_[-1].end() > passed_) {
    at_ = first_ending_after(at_, static_cast<std::size_t>(leaf_end_ - at_), passed_);
  } else {
    leave_leaf();
  }
}

void Cursor::descend() {
  const Node* node = root_;
  if (node->end() <= passed_) {
    at_ = nullptr;
    return;
  }
  while (!node->is_leaf()) {
    node = first_ending_after(node->children.data(), node->children.size(), passed_)->node.get();
  }
  prefetch(node->spans);
  at_ = first_ending_after(node->spans.data(), node->spans.size(), passed_);
  leaf_end_ = node->spans.data() + node->spans.size();
}

NodePtr join(std::vector<NodePtr> nodes) {
  while (nodes.size() > 1) {
    std::vector<NodePtr> parents;
    for (NodePtr& node : nodes) {
      if (parents.empty() || parents.back()->width() == fanout) {
        parents.emplace_back(new Node);
      }
      parents.back()->count += node->count;
      parents.back()->children.emplace_back(std::move(node));
    }
    nodes = std::move(parents);
  }
  return nodes[0];
}

void apply(NodePtr& root, Cursor keys, Change change) {
  apply_below(root, keys, all_bits, change);
  if (root->width() > fanout) {
    root = join(split(*root));
  }
  while (root->children.size() == 1) {
    root = NodePtr(root->children[0].node);
  }
  if (root->width() == 0) {
    root.reset();
  }
}

} // namespace tickgraph::row_tree
