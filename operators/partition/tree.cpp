#include "base/errors.hpp"
#include "operators/partition/hierarchy.hpp"
#include "operators/partition/partitions.hpp"

#include <set>

namespace tickgraph {
namespace {

/// The rows of a table by the values of one column.
struct ColumnIndex {
  ColumnIndex(const TablePtr& table, std::size_t column, KeyTable& keys)
      : reader(*table, {&column, 1}), splitter(table, {column}, keys) {}

  /// Returns the groups that changed, until the next call.
  std::span<const GroupDelta> follow(const Delta& delta) {
    const std::span<const GroupDelta> groups = splitter.split_membership(delta);
    rows.apply(groups);
    return groups;
  }

  [[nodiscard]] bool has(KeyTable::Id id) const { return rows[id].size() > 0; }

  KeyReader reader;
  DeltaSplitter splitter;
  RowsByKey rows;
};

/// Ids and parents share one key table, so a row's id is also the key of its children.
class Tree final : public Hierarchy {
public:
  Tree(const TablePtr& source, std::size_t id_column, std::size_t parent_column,
       bool promote_orphans)
      : id_column_(id_column), promote_orphans_(promote_orphans),
        keys_(source->schema.fields_at({id_column})), by_id_(source, id_column, keys_),
        by_parent_(source, parent_column, keys_) {
    shape_ = {source->schema, {source->schema[id_column].name}};
    levels_.push_back({source, {}});
    for (std::size_t column = 0; column < source->schema.size(); ++column) {
      levels_[0].columns.emplace_back(column);
    }
  }

  void follow(const Delta& delta) {
    const std::span<const GroupDelta> parents = by_parent_.follow(delta);
    const std::span<const GroupDelta> ids = by_id_.follow(delta);
    null_ = id_of(keys_, Row(1));
    for (const GroupDelta& group : ids) {
      check_unique(group.group);
      note_orphans_of(group.group);
    }
    for (const GroupDelta& group : parents) {
      note_orphans_of(group.group);
    }
    keys_.sweep(by_id_.rows.key_count() + by_parent_.rows.key_count(),
                [this](Id id) { return by_id_.has(id) || by_parent_.has(id); });
  }

private:
  /// A repeated id could make a node its own descendant.
  void check_unique(Id id) const {
    if (id != null_ && by_id_.rows[id].size() > 1) {
      const ColumnSource& ids = *levels_[0].table->columns[id_column_];
      const Row key = {ids.read(Keys::range(by_id_.rows[id][0], 1), Version::Current).value(0)};
      fail(ErrorKind::Evaluation,
           "several rows have the id {} in column '{}'; keep one, as with last_by", key_name(key),
           shape_.key_columns[0]);
    }
  }

  void note_orphans_of(Id parent) {
    if (promote_orphans_ && parent != null_ && !by_id_.has(parent) && by_parent_.has(parent)) {
      missing_parents_.insert(parent);
    } else {
      missing_parents_.erase(parent);
    }
  }

  [[nodiscard]] RowSet roots() const override {
    std::vector<Id> parents(missing_parents_.begin(), missing_parents_.end());
    parents.push_back(null_);
    return by_parent_.rows.rows_of(parents);
  }

  [[nodiscard]] std::vector<Children> children_of(std::uint32_t /*level*/,
                                                  std::span<const RowKey> rows) const override {
    std::vector<Children> children;
    children.reserve(rows.size());
    for (const Id id : ids_of(by_id_.reader, keys_, rows)) {
      children.push_back({{0, id}, &by_parent_.rows[id != null_ ? id : KeyTable::no_id]});
    }
    return children;
  }

  void for_each_on_path(const Row& key, const std::function<bool(NodeId)>& open) const override {
    if (key.size() != 1) {
      fail(ErrorKind::InvalidArgument, "a node to expand is one value of '{}', not {} values",
           shape_.key_columns[0], key.size());
    }
    for (Id id = id_of(keys_, key); id != null_ && by_id_.has(id) && open({0, id});) {
      by_parent_.reader.find(keys_, Keys::range(by_id_.rows[id][0], 1), &id);
    }
  }

  std::size_t id_column_;
  bool promote_orphans_;
  KeyTable keys_;
  ColumnIndex by_id_;
  ColumnIndex by_parent_;
  Id null_ = KeyTable::no_id;
  std::set<Id> missing_parents_;
};

class TreeOperator final : public Operator {
public:
  TreeOperator(const EnvironmentPtr& environment, std::shared_ptr<Tree> tree, bool is_ticking)
      : Operator(environment), tree_(std::move(tree)) {
    define({tree_->shape().schema, {}, tree_, is_ticking ? Growth::Any : Growth::Static});
  }

private:
  Delta step(const Step& step) override {
    tree_->follow(*step.parents[0]);
    return {};
  }

  std::shared_ptr<Tree> tree_;
};

} // namespace

OperatorPtr make_tree(const EnvironmentPtr& environment, const TablePtr& source,
                      const std::string& id_col, const std::string& parent_col,
                      bool promote_orphans) {
  const Schema& schema = source->schema;
  const std::size_t id = schema.index_of(id_col);
  const std::size_t parent = schema.index_of(parent_col);
  check_outline_names(schema);
  if (id == parent) {
    fail(ErrorKind::InvalidArgument, "'{}' cannot be both the id and the parent", id_col);
  }
  if (schema[id].type != schema[parent].type) {
    fail(ErrorKind::TypeMismatch,
         "the id '{}' is {} but the parent '{}' is {}; cast one so that both have the same type",
         id_col, schema[id].type.name(), parent_col, schema[parent].type.name());
  }
  if (source->growth == Growth::Blink) {
    fail(ErrorKind::InvalidArgument, "a blink table cannot be a tree; use last_by first");
  }
  return std::make_unique<TreeOperator>(environment,
                                        std::make_shared<Tree>(source, id, parent, promote_orphans),
                                        source->is_ticking());
}

} // namespace tickgraph
