#include "tests/fuzz/targets.hpp"
#include "tests/operators/formula/sample.hpp"

#include <tickgraph/runtime.hpp>

#include <fmt/core.h>

namespace tickgraph::fuzz {
namespace {

/// Enough for the vector loops, and for working by dictionary code.
constexpr std::size_t repeats = 33;

Table table_of(Runtime& runtime, const test::Rows& rows) {
  std::vector<Column> columns;
  columns.reserve(rows.fields.size());
  for (const Field& field : rows.fields) {
    columns.emplace_back(field.name, field.type, std::vector{rows.chunks[columns.size()]});
  }
  return runtime.new_table(Batch(std::move(columns)));
}

std::string text_of(const Table& table) {
  std::string text;
  for (const Value& value : table.head(test::sample_rows).snapshot().column("X").values()) {
    text += (text.empty() ? "" : ", ") + value.to_string();
  }
  return text;
}

/// Whether equal rows give equal values.
bool is_repeatable(const Formula& formula) {
  const FormulaUses& uses = formula.uses();
  return !uses.positions && !uses.row_keys && !uses.random && !uses.clock && !uses.other_rows;
}

class FormulaRunner {
public:
  /// Many texts are only a column or only a filter, so it is refused only if it is neither.
  std::string run(const std::string& text) {
    const std::string kept = unless_refused([&] { return filter(text); });
    return kept.empty() ? column(text) : kept + unless_refused([&] { return column(text); });
  }

private:
  std::string filter(const std::string& text) {
    const Formula formula = Formula::filter(text, scope_);
    const std::size_t kept = few_.where(text, scope_.params).size();
    if (is_repeatable(formula)) {
      require(many_.where(text, scope_.params).size() == repeats * kept,
              "a filter keeps the same rows of a longer table");
      for (const std::size_t index : formula.columns()) {
        if (const Field& field = scope_.columns[index]; !field.type.is_vector()) {
          require(many_.sort(field.name).where(text, scope_.params).size() == repeats * kept,
                  "a filter keeps the same rows of a sorted table");
        }
      }
    }
    return fmt::format("keeps {}; ", kept);
  }

  std::string column(const std::string& expression) {
    const std::string text = "X = " + expression;
    const Formula formula = Formula::column(text, scope_);
    std::string values = text_of(few_.update(text, scope_.params));
    const std::string repeated = text_of(many_.update(text, scope_.params));
    require(values == repeated || !is_repeatable(formula),
            "a column has the same values in a longer table");
    return values;
  }

  const FormulaScope scope_{test::sample().fields, test::sample().params, {}, true};
  Runtime runtime_{{.memory_limit = 256 << 20, .scheduler_seed = 0}};
  Table few_ = table_of(runtime_, test::sample());
  Table many_ = table_of(runtime_, test::repeat_sample(repeats* test::sample_rows, true));
};

} // namespace

Target formula_target() {
  return std::bind_front(&FormulaRunner::run, std::make_shared<FormulaRunner>());
}

} // namespace tickgraph::fuzz
