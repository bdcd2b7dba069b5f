#include "operators/select/projection.hpp"

#include "base/errors.hpp"
#include "operators/host_functions.hpp"
#include "storage/segments.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// Results wait for their write in waves of this many segments, which bounds their memory.
constexpr std::size_t segments_per_wave = 256;

/// Appends `item`, or puts it at `index` if that is one.
template <class T> void put(std::vector<T>& items, std::size_t index, T item) {
  if (index < items.size()) {
    items[index] = std::move(item);
  } else {
    items.push_back(std::move(item));
  }
}

} // namespace

Projection::Projection(const Request& request, const std::vector<std::string>& formulas,
                       Options options)
    : Operator(request.environment) {
  const TableData& parent = *request.parent;
  std::vector<Field> fields(parent.schema.begin(), parent.schema.end());
  std::vector<ColumnPtr> sources = parent.columns;
  std::vector<std::vector<std::size_t>> inputs;
  std::vector<std::size_t> shown;
  for (std::size_t column = 0; column < fields.size(); ++column) {
    inputs.push_back({column});
    if (options.keeps_parent_columns) {
      shown.push_back(column);
    }
  }
  std::uint64_t seed = request.random_seed;
  for (const std::string& text : formulas) {
    const Formula formula =
        Formula::column(text, {fields, request.params, request.environment->functions->registry()});
    std::vector<std::size_t> needs;
    for (const std::size_t column : formula.columns()) {
      needs.insert(needs.end(), inputs[column].begin(), inputs[column].end());
    }
    std::ranges::sort(needs);
    needs.erase(std::unique(needs.begin(), needs.end()), needs.end());

    ColumnPtr source = formula.is_alias() ? sources[formula.columns()[0]] : nullptr;
    if (!source || (options.stores && dynamic_cast<const ArrayColumn*>(source.get()) == nullptr)) {
      source =
          source_for({formula, sources, parent, mix_bits(++seed)}, needs, parent, options.stores);
    }
    const auto index = static_cast<std::size_t>(
        std::ranges::find(fields, formula.name(), &Field::name) - fields.begin());
    put(fields, index, {formula.name(), formula.type()});
    put(sources, index, std::move(source));
    put(inputs, index, std::move(needs));
    if (std::ranges::find(shown, index) == shown.end()) {
      shown.push_back(index);
    }
  }
  std::vector<Output> outputs;
  outputs.reserve(shown.size());
  for (const std::size_t index : shown) {
    outputs.push_back({fields[index], sources[index], inputs[index]});
  }
  define_outputs(parent, std::move(outputs));
}

Projection::Projection(const Request& request, const std::vector<ColumnPair>& columns)
    : Operator(request.environment) {
  const TableData& parent = *request.parent;
  std::vector<Output> outputs;
  for (const ColumnPair& pair : columns) {
    const std::size_t index = parent.schema.index_of(pair.source);
    outputs.push_back({{pair.result, parent.schema[index].type}, parent.columns[index], {index}});
  }
  define_outputs(parent, std::move(outputs));
}

ColumnPtr Projection::source_for(const BoundFormula& formula,
                                 const std::vector<std::size_t>& inputs, const TableData& parent,
                                 bool stores) {
  const Formula& compiled = formula.formula();
  if (stores) {
    limit_reuse(formula.is_pure() ? Reuse::Always : Reuse::Never);
    return formulas_
        .emplace_back(Stored{formula, add_column(compiled.type(), parent.has_dense_keys), inputs})
        .column;
  }
  if (!formula.is_pure()) {
    fail(ErrorKind::InvalidArgument,
         "\"{}\" would give other values on every read; use update or select, which store them",
         compiled.text());
  }
  return std::make_shared<ComputedColumn>(formula);
}

void Projection::define_outputs(const TableData& parent, std::vector<Output> outputs) {
  TableData table = parent;
  table.columns.clear();
  std::vector<Field> fields;
  for (Output& output : outputs) {
    fields.push_back(std::move(output.field));
    table.columns.push_back(std::move(output.source));
    output_inputs_.push_back(std::move(output.inputs));
  }
  table.schema = std::move(fields);
  define(std::move(table));
}

Delta Projection::step(const Step& step) {
  const Delta& in = *step.parents[0];
  const Moment moment{step.time, step.number};
  const Cells added_cells = formulas_.empty() ? Cells::Unused : move_stored(in);
  for (const Stored& stored : formulas_) {
    if (in.modified_columns.has_any(stored.inputs)) {
      compute(stored, in.modified, Cells::MaybeUsed, moment);
    }
    compute(stored, in.added, added_cells, moment);
  }
  if (in.modified.empty()) {
    return same_as_parent();
  }
  Delta out{in.removed, in.shifts, in.added, in.modified};
  for (std::size_t column = 0; column < output_inputs_.size(); ++column) {
    if (in.modified_columns.has_any(output_inputs_[column])) {
      out.modified_columns.add(column);
    }
  }
  return out;
}

void Projection::compute(const Stored& stored, const RowSet& keys, Cells cells, Moment moment) {
  const auto evaluate = [&](Keys run) {
    return stored.formula.evaluate(run, Version::Current, moment);
  };
  if (!settings().enable_parallel_select_and_update ||
      keys.size() < static_cast<std::size_t>(settings().minimum_parallel_select_rows)) {
    for_each_run(keys, [&](Keys run) { stored.column->write(run, evaluate(run), cells); });
    return;
  }
  // Threads evaluate, and one writes, which for whole blocks is handing over a pointer.
  struct Part {
    RowSet keys;
    std::vector<Chunk> values;
  };
  const Segments segments(keys);
  for (std::size_t first = 0; first < segments.size(); first += segments_per_wave) {
    std::vector<Part> parts(std::min(segments_per_wave, segments.size() - first));
    executor().run(parts.size(), [&](std::size_t index) {
      Part& part = parts[index];
      part.keys = segments[first + index];
      for_each_run(part.keys, [&](Keys run) { part.values.push_back(evaluate(run)); });
    });
    for (const Part& part : parts) {
      auto values = part.values.begin();
      for_each_run(part.keys, [&](Keys run) { stored.column->write(run, *values++, cells); });
    }
  }
}

void declare_selects(OperationKinds& kinds) {
  const auto declare = [&](const char* name, Projection::Options options) {
    const bool defaults_to_all = options.stores && !options.keeps_parent_columns;
    kinds.push_back({name,
                     {{"formulas", Parameter::Kind::Texts, defaults_to_all}},
                     [options](const Request& request) {
                       std::vector<std::string> formulas = request.arguments.texts("formulas");
                       if (formulas.empty() && !options.keeps_parent_columns) {
                         formulas = request.parent->schema.names();
                       }
                       return std::make_unique<Projection>(request, formulas, options);
                     }});
  };
  declare("select", {.keeps_parent_columns = false, .stores = true});
  declare("update", {.keeps_parent_columns = true, .stores = true});
  declare("view", {.keeps_parent_columns = false, .stores = false});
  declare("update_view", {.keeps_parent_columns = true, .stores = false});
}

} // namespace tickgraph
