#include "operators/select/cached_column.hpp"

#include "operators/keys/key_table.hpp"
#include "storage/array_column.hpp"

#include <mutex>

namespace tickgraph {
namespace {

/// So many results are kept however small the table is.
constexpr std::size_t least_results = 1 << 16;

/// Inputs match by their bits, since a formula can tell the two zeros apart.
Type key_type(Type type) {
  if (type.is_floating()) {
    return type == Type::Double ? Type::Long : Type::Int;
  }
  return type.is_vector() ? Type::Bytes : type;
}

/// Results by the id of their inputs.
struct Results {
  Results(std::span<const Field> inputs, Type type, std::shared_ptr<const Recyclers> recyclers)
      : ids(inputs), values(type, Layout::Dense, std::move(recyclers)) {}

  KeyTable ids;
  ArrayColumn values;
  Array<bool> is_known;
};

} // namespace

class CachedColumn::Cache {
public:
  Cache(const BoundFormula& formula, std::shared_ptr<const Recyclers> recyclers)
      : type_(formula.formula().type()), recyclers_(std::move(recyclers)) {
    std::ranges::transform(
        formula.inputs(), std::back_inserter(inputs_),
        [](const ColumnPtr& input) { return Field{"", key_type(input->type())}; });
    restart();
  }

  void fit_to(std::size_t rows) {
    const std::scoped_lock lock(mutex_);
    if (results_->ids.size() > least_results + 2 * rows) {
      restart();
    }
  }

  Chunk read(const BoundFormula& formula, Keys keys, Version version) {
    std::vector<Chunk> inputs(inputs_.size());
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      inputs[index] = formula.inputs()[index]->read(keys, version);
    }
    return look_up(formula.formula(), inputs, keys);
  }

private:
  /// Not inlined, so that a chain of these columns takes little stack.
  [[gnu::noinline]] Chunk look_up(const Formula& formula, std::span<const Chunk> inputs,
                                  Keys keys) {
    std::vector<Chunk> parts(inputs.size());
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      parts[index] = inputs[index].reinterpret(inputs_[index].type);
    }
    Array<KeyTable::Id> ids(keys.size());
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Results> results = results_;
    results->ids.find_or_add(parts, keys.size(), ids.data());
    Array<bool>& is_known = results->is_known;
    is_known.resize(results->ids.id_bound(), false);

    Array<std::uint32_t> new_rows;
    Array<RowKey> new_keys;
    Array<RowKey> new_ids;
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (!is_known[ids[row]]) {
        is_known[ids[row]] = true;
        new_rows.push_back(static_cast<std::uint32_t>(row));
        new_keys.push_back(keys[row]);
        new_ids.push_back(ids[row]);
      }
    }
    if (!new_ids.empty()) {
      const auto mark = [&](bool known) {
        std::ranges::for_each(new_ids,
                              [&](auto id) { is_known[static_cast<std::size_t>(id)] = known; });
      };
      // Unlocked, so that a reader of a snapshot cannot hold up the graph with a slow formula.
      mark(false);
      lock.unlock();
      std::ranges::transform(inputs, parts.begin(),
                             [&](const Chunk& input) { return input.take(new_rows); });
      const Chunk values = formula.evaluate({parts, Keys(new_keys)});
      lock.lock();
      results->values.write(Keys(new_ids), values, Cells::Unused);
      mark(true);
    }
    const Array<RowKey> cells(ids.begin(), ids.end());
    return results->values.read(Keys(cells), Version::Current);
  }

  void restart() { results_ = std::make_shared<Results>(inputs_, type_, recyclers_); }

  std::vector<Field> inputs_;
  Type type_;
  std::shared_ptr<const Recyclers> recyclers_;
  std::mutex mutex_;
  std::shared_ptr<Results> results_;
};

CachedColumn::CachedColumn(const BoundFormula& formula, std::shared_ptr<const Recyclers> recyclers)
    : CachedColumn(formula, std::make_shared<Cache>(formula, std::move(recyclers))) {}

CachedColumn::CachedColumn(BoundFormula formula, std::shared_ptr<Cache> cache)
    : ColumnSource(formula.formula().type()), formula_(std::move(formula)),
      cache_(std::move(cache)) {}

void CachedColumn::fit_to(std::size_t rows) const { cache_->fit_to(rows); }

Chunk CachedColumn::read(Keys keys, Version version) const {
  return cache_->read(formula_, keys, version);
}

ColumnPtr CachedColumn::freeze(Freezer& freezer) const {
  return std::make_shared<CachedColumn>(formula_.frozen(freezer), cache_);
}

} // namespace tickgraph
