#pragma once

#include "base/bits.hpp"
#include "base/small_objects.hpp"
#include "recycler/heap.hpp"

#include <tickgraph/rows.hpp>

#include <boost/container/small_vector.hpp>
#include <boost/intrusive_ptr.hpp>

#include <atomic>
#include <vector>

/// The tree under `RowSet`: a copy-on-write B+tree of spans, with a count in every node.
/// Keys are grouped in words of 64, so that set operations handle a word or a whole run at a time.
namespace tickgraph::row_tree {

inline constexpr std::size_t fanout = 64;

constexpr std::uint64_t word_of(RowKey key) { return static_cast<std::uint64_t>(key) / 64; }
constexpr std::uint64_t bit_of(RowKey key) {
  return 1ULL << (static_cast<std::uint64_t>(key) % 64);
}
constexpr RowKey key_of(std::uint64_t word, std::size_t bit = 0) {
  return static_cast<RowKey>(word * 64 + bit);
}

/// Some keys of one word, or a run of full words.
class Span {
public:
  /// `bits` is not 0, and is all ones if there are several words.
  Span(std::uint64_t word, std::uint64_t end, std::uint64_t bits)
      : head_(word << 1 | std::uint64_t{bits == all_bits}),
        payload_(bits == all_bits ? end - word : bits) {}

  [[nodiscard]] bool is_run() const { return (head_ & 1) != 0; }
  [[nodiscard]] std::uint64_t word() const { return head_ >> 1; }
  /// The word after its last.
  [[nodiscard]] std::uint64_t end() const { return word() + (is_run() ? payload_ : 1); }
  /// The keys in each of its words.
  [[nodiscard]] std::uint64_t bits() const { return is_run() ? all_bits : payload_; }
  [[nodiscard]] std::size_t count() const {
    return is_run() ? payload_ * 64 : count_bits(payload_);
  }

private:
  std::uint64_t head_;
  std::uint64_t payload_;
};

/// A range needs at most three, so most deltas are one allocation.
using Spans = boost::container::small_vector<Span, 3, HeapAllocator<Span>>;

struct Node;
using NodePtr = boost::intrusive_ptr<Node>;

struct Child {
  explicit Child(NodePtr child);

  std::uint64_t end;
  std::size_t count;
  NodePtr node;
};

/// A leaf has spans, any other node children. No node in a tree is empty.
struct Node : small_objects::Allocated {
  std::atomic<std::uint32_t> references = 0;
  std::size_t count = 0;
  Spans spans;
  Array<Child> children;

  [[nodiscard]] bool is_leaf() const { return children.empty(); }
  [[nodiscard]] std::size_t width() const { return spans.size() + children.size(); }
  [[nodiscard]] std::uint64_t end() const {
    return is_leaf() ? spans.back().end() : children.back().end;
  }
};

inline void intrusive_ptr_add_ref(Node* node) {
  node->references.fetch_add(1, std::memory_order_relaxed);
}
void intrusive_ptr_release(Node* node);

/// Walks a tree's spans forwards. The tree must not change meanwhile.
class Cursor {
public:
  explicit Cursor(const Node* root) : root_(root) {
    if (root != nullptr) {
      while (!root->is_leaf()) {
        root = root->children.front().node.get();
      }
      at_ = root->spans.data();
      leaf_end_ = at_ + root->spans.size();
    }
  }

  [[nodiscard]] bool valid() const { return at_ != nullptr; }
  /// The first word not yet passed that has a key.
  [[nodiscard]] std::uint64_t word() const { return std::max(at_->word(), passed_); }
  [[nodiscard]] std::uint64_t end() const { return at_->end(); }
  [[nodiscard]] std::uint64_t bits() const { return at_->bits(); }

  void next() {
    passed_ = at_->end();
    if (++at_ == leaf_end_) {
      leave_leaf();
    }
  }

  /// Passes all words before `word`.
  void seek(std::uint64_t word) {
    if (valid() && word > passed_) {
      passed_ = word;
      if (at_->end() > word) {
        return;
      }
      if (++at_ == leaf_end_) {
        leave_leaf();
      } else if (at_->end() <= word) {
        search();
      }
    }
  }

private:
  void leave_leaf() {
    at_ = nullptr;
    if (!root_->is_leaf()) {
      descend();
    }
  }
  void search();
  void descend();

  const Node* root_;
  const Span* at_ = nullptr;
  const Span* leaf_end_ = nullptr;
  std::uint64_t passed_ = 0;
};

/// The tree over `nodes`, which are in order and of one height.
NodePtr join(std::vector<NodePtr> nodes);

enum class Change : std::uint8_t { Insert, Remove };

/// Inserts or removes the cursor's keys. `root` is not null before, and is null if nothing is left.
void apply(NodePtr& root, Cursor keys, Change change);

} // namespace tickgraph::row_tree
