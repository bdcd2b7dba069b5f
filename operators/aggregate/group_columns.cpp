#include "operators/aggregate/group_columns.hpp"

namespace tickgraph {
namespace {

class GroupColumns final : public Operator {
public:
  GroupColumns(const Request& request, const TableData& aggregated,
               std::span<const GroupColumn> columns)
      : Operator(request.environment) {
    TableData table = aggregated;
    table.columns.clear();
    std::vector<Field> fields;
    fields.reserve(columns.size());
    for (const GroupColumn& column : columns) {
      const auto& inputs = inputs_.emplace_back(aggregated.schema.indexes_of(column.sources));
      table.columns.push_back(column.formula
                                  ? add_formula(*column.formula, aggregated,
                                                mix_bits(request.random_seed + fields.size()))
                                  : aggregated.columns[inputs[0]]);
      fields.push_back({column.name, table.columns.back()->type()});
    }
    table.schema = std::move(fields);
    define(std::move(table));
  }

private:
  struct Stored {
    BoundFormula formula;
    std::size_t column;
  };

  ColumnPtr add_formula(const Formula& formula, const TableData& aggregated, std::uint64_t seed) {
    std::vector<ColumnPtr> scope;
    for (std::size_t slot = 0; slot < formula.columns().size(); ++slot) {
      scope.resize(std::max(scope.size(), formula.columns()[slot] + 1));
      scope[formula.columns()[slot]] = aggregated.columns[inputs_.back()[slot]];
    }
    formulas_.push_back({{formula, scope, aggregated, seed}, inputs_.size() - 1});
    limit_reuse(formulas_.back().formula.is_pure() ? Reuse::Always : Reuse::Never);
    return add_column(formula.type(), aggregated.has_dense_keys);
  }

  Delta step(const Step& step) override {
    const Delta& in = *step.parents[0];
    Delta out{.removed = in.removed, .added = in.added, .modified = in.modified};
    for (std::size_t column = 0; column < inputs_.size(); ++column) {
      if (in.modified_columns.has_any(inputs_[column])) {
        out.modified_columns.add(column);
      }
    }
    for (std::size_t index = 0; index < formulas_.size(); ++index) {
      const auto compute = [&](const RowSet& rows, Cells cells) {
        for_each_run(rows, [&](Keys keys) {
          const Chunk values =
              formulas_[index].formula.evaluate(keys, Version::Current, {step.time, step.number});
          stored()[index]->write(keys, values, cells);
        });
      };
      if (out.modified_columns.has(formulas_[index].column)) {
        compute(in.modified, Cells::MaybeUsed);
      }
      compute(in.added, Cells::Unused);
    }
    return out;
  }

  /// For each column, those of the parent that it is made of.
  std::vector<std::vector<std::size_t>> inputs_;
  std::vector<Stored> formulas_;
};

} // namespace

OperatorPtr make_group_columns(const Request& request, const TableData& aggregated,
                               std::span<const GroupColumn> columns) {
  return std::make_unique<GroupColumns>(request, aggregated, columns);
}

} // namespace tickgraph
