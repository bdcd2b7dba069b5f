#include "base/errors.hpp"
#include "operators/operations.hpp"
#include "operators/partition/hierarchy.hpp"
#include "operators/partition/partitions.hpp"

#include <deque>
#include <numeric>

namespace tickgraph {
namespace {

std::vector<std::size_t> first_columns(std::size_t count) {
  std::vector<std::size_t> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

/// Whether every value of `from` is also one of `to`.
bool fits_in(Type from, Type to) {
  const bool is_wider_number = from.is_number() && from.width() < to.width() &&
                               (to == Type::Double || (from.is_integer() && to.is_integer()));
  return from == to || is_wider_number;
}

/// Level n has the groups of the first n keys. After the last may come the source's rows.
class Rollup final : public Hierarchy {
public:
  Rollup(const std::vector<TablePtr>& groups, const std::vector<std::string>& by) {
    shape_ = {groups.back()->schema, by, true};
    for (const TablePtr& table : groups) {
      const std::size_t keys = levels_.size();
      Level level{table, {}};
      for (std::size_t column = 0; column < shape_.schema.size(); ++column) {
        const bool is_dropped_key = column >= keys && column < by.size();
        level.columns.push_back(is_dropped_key ? std::nullopt
                                               : std::optional(same_column(*table, column)));
      }
      add_level(std::move(level), first_columns(keys > 0 ? keys - 1 : 0));
    }
  }

  /// A source column is shown in the one with its name if its values fit there.
  void add_constituents(const TablePtr& source) {
    std::vector<Field> fields(shape_.schema.begin(), shape_.schema.end());
    Level leaves{source, {}};
    leaves.columns.resize(fields.size());
    for (std::size_t column = 0; column < source->schema.size(); ++column) {
      Field field = source->schema[column];
      const std::optional<std::size_t> namesake = shape_.schema.find(field.name);
      if (namesake && fits_in(field.type, fields[*namesake].type)) {
        leaves.columns[*namesake] = column;
        continue;
      }
      field.name += namesake ? "_Source" : "";
      fields.push_back(std::move(field));
      leaves.columns.emplace_back(column);
    }
    shape_.schema = std::move(fields);
    for (Level& level : levels_) {
      level.columns.resize(shape_.schema.size());
    }
    add_level(std::move(leaves), source->schema.indexes_of(shape_.key_columns));
  }

  [[nodiscard]] std::size_t level_count() const { return levels_.size(); }

  void follow(std::size_t level, const Delta& delta) {
    if (level > 0) {
      Link& link = links_[level - 1];
      link.children.apply(link.splitter.split_membership(delta));
      link.keys.sweep(link.children.key_count(),
                      [&](Id id) { return link.children[id].size() > 0; });
    }
  }

private:
  /// From the rows of one level to those of the next.
  struct Link {
    Link(const TablePtr& upper, const TablePtr& lower, const std::vector<std::size_t>& key_columns)
        : keys(lower->schema.fields_at(key_columns)),
          parents(*upper, first_columns(key_columns.size())), splitter(lower, key_columns, keys) {}

    KeyTable keys;
    KeyReader parents;
    DeltaSplitter splitter;
    RowsByKey children;
  };

  [[nodiscard]] std::size_t same_column(const TableData& level, std::size_t column) const {
    const Field& field = shape_.schema[column];
    const std::size_t index = level.schema.index_of(field.name);
    if (level.schema[index].type != field.type) {
      fail(ErrorKind::TypeMismatch,
           "'{}' is {} in the lowest groups but {} higher up, where a key is a vector", field.name,
           field.type.name(), level.schema[index].type.name());
    }
    return index;
  }

  void add_level(Level level, const std::vector<std::size_t>& parent_key) {
    if (!levels_.empty()) {
      links_.emplace_back(levels_.back().table, level.table, parent_key);
    }
    levels_.push_back(std::move(level));
  }

  [[nodiscard]] RowSet roots() const override { return levels_[0].table->rows(); }

  [[nodiscard]] std::vector<Children> children_of(std::uint32_t level,
                                                  std::span<const RowKey> rows) const override {
    std::vector<Children> children;
    if (level < links_.size()) {
      const Link& link = links_[level];
      children.reserve(rows.size());
      for (const Id id : ids_of(link.parents, link.keys, rows)) {
        children.push_back({{level + 1, id}, &link.children[id]});
      }
    }
    return children;
  }

  void for_each_on_path(const Row& key, const std::function<bool(NodeId)>& open) const override {
    if (key.size() > shape_.key_columns.size()) {
      fail(ErrorKind::InvalidArgument, "a node to expand has {} values, but the rollup has {} keys",
           key.size(), shape_.key_columns.size());
    }
    for (std::size_t level = std::min(key.size() + 1, links_.size()); level > 0; --level) {
      const Link& link = links_[level - 1];
      const Id id = id_of(link.keys, std::span(key).first(level - 1));
      if (link.children[id].size() == 0 || !open({level, id})) {
        return;
      }
    }
  }

  std::deque<Link> links_;
};

/// All levels are in one node, so they start at the same step. That matters for a blink source.
class RollupOperator final : public Operator {
public:
  explicit RollupOperator(const Request& request) : Operator(request.environment) {
    const std::vector<std::string> by = request.arguments.texts("by");
    const OperationKind& agg_by = find_operation("agg_by");
    std::vector<TablePtr> tables;
    for (auto end = by.begin(); tables.size() <= by.size(); end += end != by.end() ? 1 : 0) {
      const Arguments arguments(agg_by.parameters,
                                Argument::Named{{"aggs", request.arguments.get("aggs")},
                                                {"by", Strings(std::vector(by.begin(), end))}});
      groups_.push_back(agg_by.make(
          {request.parents, arguments, request.params, request.environment, request.random_seed}));
      tables.push_back(groups_.back()->table());
      limit_reuse(groups_.back()->reuse());
    }
    rollup_ = std::make_shared<Rollup>(tables, by);
    if (request.arguments.flag("include_constituents")) {
      rollup_->add_constituents(request.parent);
    }
    check_outline_names(rollup_->shape().schema);
    define({rollup_->shape().schema,
            {},
            rollup_,
            request.parent->is_ticking() ? Growth::Any : Growth::Static});
  }

  [[nodiscard]] bool needs_end_cycle() const override {
    return std::ranges::any_of(groups_, &Operator::needs_end_cycle);
  }

  void end_cycle() override {
    for (const OperatorPtr& groups : groups_) {
      groups->end_cycle();
    }
  }

private:
  Delta step(const Step& step) override {
    const DeltaPtr& in = step.parents[0];
    const std::size_t rows = in->row_count();
    executor().run_if(rows >= parallel_rows / 8, rollup_->level_count(), [&](std::size_t level) {
      if (const DeltaPtr delta = level < groups_.size() ? groups_[level]->run(step) : in) {
        rollup_->follow(level, *delta);
      }
    });
    return {};
  }

  std::vector<OperatorPtr> groups_;
  std::shared_ptr<Rollup> rollup_;
};

void check_aggregation(const Call& call) {
  const Argument::Named* named = call.arguments.named();
  const bool has_param =
      named != nullptr && std::ranges::any_of(*named, [](const auto& argument) {
        const Value* value = argument.second.value();
        return argument.first == "formula_param" && (value == nullptr || !value->is_null());
      });
  if (call.name == "median" || call.name == "pct" || has_param) {
    fail(ErrorKind::InvalidArgument, "it does not take {}{}; use agg_by for each level", call.name,
         has_param ? " with a formula_param" : "");
  }
}

} // namespace

OperatorPtr make_rollup(const Request& request) {
  std::ranges::for_each(request.arguments.calls("aggs"), check_aggregation);
  distinct_columns(request.parent->schema, request.arguments.texts("by"));
  if (request.parent->growth == Growth::Blink && request.arguments.flag("include_constituents")) {
    fail(ErrorKind::InvalidArgument,
         "a blink table keeps no rows to show as constituents; use blink_to_append_only first");
  }
  return std::make_unique<RollupOperator>(request);
}

} // namespace tickgraph
