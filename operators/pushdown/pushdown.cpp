#include "operators/pushdown/pushdown.hpp"

#include "operators/index/index_offer.hpp"
#include "storage/sorted_column.hpp"

#include <algorithm>
#include <map>

namespace tickgraph {
namespace {

/// A cycle that brings fewer rows tests them sooner than it could decide them.
constexpr std::size_t fewest_ticking_rows = 256;

void collect_leaves(const Condition& condition, std::vector<const Condition*>& leaves) {
  if (condition.column()) {
    leaves.push_back(&condition);
    return;
  }
  for (const Condition& part : condition.parts()) {
    collect_leaves(part, leaves);
  }
}

/// Of `a || b` if `one_is_enough`, and otherwise of `a && b`.
Verdicts connect(const Verdicts& a, const Verdicts& b, bool one_is_enough) {
  return one_is_enough ? Verdicts{a.yes.unite(b.yes), a.no.intersect(b.no)}
                       : Verdicts{a.yes.intersect(b.yes), a.no.unite(b.no)};
}

RowSet undecided(const RowSet& rows, const Verdicts& verdicts) {
  return rows.minus(verdicts.no).minus(verdicts.yes);
}

} // namespace

/// The techniques at work on one set of candidates.
class Pushdown::Run {
public:
  Run(const Pushdown& pushdown, const RowSet& candidates)
      : pushdown_(pushdown), known_(pushdown.filters_.size()), alive_(candidates),
        open_(candidates) {
    for (const Filter& filter : pushdown.filters_) {
      for (const Condition* leaf : filter.leaves) {
        leaves_[leaf].zones = pushdown.zones(*leaf, candidates);
        for (const Zone& zone : leaves_[leaf].zones) {
          if (zone.source != nullptr) {
            groups_.emplace(zone.first, zone);
          }
        }
      }
    }
  }

  void apply(const Technique& technique) {
    const RowSet before = alive_;
    bool was_used = false;
    for (std::size_t index = 0; index < known_.size(); ++index) {
      const Filter& filter = pushdown_.filters_[index];
      was_used = (technique.decide == nullptr && try_index(index)) || was_used;
      for (const Condition* leaf : filter.leaves) {
        if (technique.decide != nullptr &&
            try_on(technique, *leaf, undecided(open_, known_[index]))) {
          was_used = true;
          learn(index, verdicts_of(*filter.condition));
        }
      }
    }
    if (was_used && pushdown_.log_.tracer && pushdown_.log_.tracer->is_on()) {
      record(technique, before);
    }
  }

  Outcome finish() {
    Outcome outcome{whole_.yes, open_, std::move(known_)};
    for (const auto& [first, group] : groups_) {
      if (open_.has_any(first, group.last)) {
        outcome.group_starts.push_back(first);
      }
    }
    return outcome;
  }

private:
  struct Leaf {
    std::vector<Zone> zones;
    Verdicts verdicts;
  };

  bool try_index(std::size_t index) {
    const auto& [formula, condition, leaves] = pushdown_.filters_[index];
    const BoundFormula& filter = formula;
    if (!condition || !condition->reads_only_values()) {
      return false;
    }
    const RowSet rows = undecided(open_, known_[index]);
    const std::optional<RowSet> passed = IndexOffer::filter(
        *pushdown_.table_, filter.formula().columns(), rows,
        pushdown_.environment_->settings.data_index_for_where_threshold,
        [&](const TableData& keys) {
          const BoundFormula on_keys(filter.formula(), keys.columns, keys, 0);
          RowSetBuilder matches;
          for_each_run(keys.rows(), [&](Keys run) { on_keys.test(run, {}, matches); });
          return matches.finish();
        });
    if (passed && pushdown_.one_is_enough_) {
      learn(index, {*passed, rows.minus(*passed)});
    } else if (passed) {
      // Listing the rows that fail would take longer than finding the few that pass.
      alive_ = alive_.minus(rows).unite(*passed);
      learn(index, {*passed, {}});
    }
    return passed.has_value();
  }

  /// Returns whether the technique suited any of the rows.
  bool try_on(const Technique& technique, const Condition& condition, const RowSet& open) {
    Leaf& leaf = leaves_.at(&condition);
    const RowSet rows = undecided(open, leaf.verdicts);
    std::vector<Zone> suited;
    std::ranges::copy_if(leaf.zones, std::back_inserter(suited), [&](const Zone& zone) {
      return rows.has_any(zone.first, zone.last) && technique.suits(condition, zone);
    });
    const Environment& environment = *pushdown_.environment_;
    const Trial trial{condition, *pushdown_.table_->columns[condition.column().value_or(0)], rows,
                      environment.settings};
    std::vector<Verdicts> found(suited.size());
    environment.executor->run_if(technique.reads && !environment.settings.disable_parallel_where,
                                 suited.size(), [&](std::size_t index) {
                                   try {
                                     found[index] = technique.decide(trial, suited[index]);
                                   } catch (const Error&) { // NOLINT(bugprone-empty-catch)
                                     // An earlier filter may drop the rows that cannot be read. If
                                     // not, the test will fail.
                                   }
                                 });
    RowSetBuilder yes;
    RowSetBuilder no;
    for (const Verdicts& verdicts : found) {
      yes.add_all(verdicts.yes);
      no.add_all(verdicts.no);
    }
    leaf.verdicts.yes.insert(rows.intersect(yes.finish()));
    leaf.verdicts.no.insert(rows.intersect(no.finish()));
    return !suited.empty();
  }

  [[nodiscard]] Verdicts verdicts_of(const Condition& condition) const {
    if (condition.column()) {
      return leaves_.at(&condition).verdicts;
    }
    const std::vector<Condition>& parts = condition.parts();
    Verdicts verdicts = parts.empty() ? Verdicts() : verdicts_of(parts[0]);
    for (std::size_t index = 1; index < parts.size(); ++index) {
      verdicts =
          connect(verdicts, verdicts_of(parts[index]), condition.kind() == Condition::Kind::Any);
    }
    return condition.kind() == Condition::Kind::Not ? Verdicts{verdicts.no, verdicts.yes}
                                                    : verdicts;
  }

  void learn(std::size_t filter, const Verdicts& verdicts) {
    known_[filter].yes.insert(verdicts.yes);
    known_[filter].no.insert(verdicts.no);
    whole_ = known_[0];
    for (const Verdicts& other : std::span(known_).subspan(1)) {
      whole_ = connect(whole_, other, pushdown_.one_is_enough_);
    }
    open_ = alive_ = alive_.minus(whole_.no);
    open_.remove(whole_.yes);
  }

  void record(const Technique& technique, const RowSet& before) const {
    const RowSet& after = alive_;
    const auto groups_in = [&](const RowSet& rows) {
      return static_cast<std::size_t>(std::ranges::count_if(groups_, [&](const auto& group) {
        return rows.has_any(group.first, group.second.last);
      }));
    };
    const std::size_t kept = groups_in(after);
    pushdown_.log_.tracer->record(
        trace::Pushdown{pushdown_.log_.table_id, std::string(technique.name), before.size(),
                        after.size(), open_.size(), kept, groups_in(before) - kept});
  }

  const Pushdown& pushdown_;
  std::map<const Condition*, Leaf> leaves_;
  /// The row groups of the filters' columns, by their first key.
  std::map<RowKey, Zone> groups_;
  std::vector<Verdicts> known_;
  /// Of all the filters together.
  Verdicts whole_;
  /// The candidates that are not ruled out, and those of them that are not known to pass.
  RowSet alive_;
  RowSet open_;
};

Pushdown::Pushdown(const Request& request, const FilterLog& log, bool one_is_enough)
    : environment_(request.environment), table_(request.parent), log_(log),
      one_is_enough_(one_is_enough) {}

std::string Pushdown::add(const BoundFormula& filter, const FormulaScope& scope) {
  Filter& added = filters_.emplace_back(Filter{filter, nullptr});
  const std::vector<std::size_t>& columns = filter.formula().columns();
  const auto has_zones = [&](std::size_t column) {
    return may_have_zones(*table_->columns[column]);
  };
  if (!filter.formula().uses().other_rows &&
      (std::ranges::any_of(columns, has_zones) || IndexOffer::covers(*table_, columns))) {
    added.condition =
        std::make_unique<Condition>(Condition::of_filter(filter.formula().text(), scope));
    collect_leaves(*added.condition, added.leaves);
  }
  return describe(added);
}

std::vector<Zone> Pushdown::zones(const Condition& leaf, const RowSet& rows) const {
  return zones_of(*table_->columns[leaf.column().value_or(0)], rows,
                  !environment_->settings.disable_where_pushdown_merged_tables);
}

std::string Pushdown::describe(const Filter& filter) const {
  std::vector<bool> suits(techniques().size());
  bool is_merged = false;
  for (const Condition* leaf : filter.leaves) {
    std::vector<Zone> found = zones(*leaf, table_->rows());
    if (found.empty() && table_->is_ticking() &&
        dynamic_cast<const SortedColumn*>(table_->columns[leaf->column().value_or(0)].get()) !=
            nullptr) {
      found.push_back({}); // Its rows are yet to come.
    }
    for (std::size_t index = 0; index < suits.size(); ++index) {
      const Technique& technique = techniques()[index];
      const auto suited = std::ranges::find_if(found, [&](const Zone& zone) {
        return technique.suits != nullptr && technique.is_on(environment_->settings) &&
               technique.suits(*leaf, zone);
      });
      if (suited != found.end()) {
        suits[index] = true;
        is_merged = is_merged || suited->is_merged;
      }
    }
  }
  std::string names;
  for (std::size_t index = 0; index < suits.size(); ++index) {
    const Technique& technique = techniques()[index];
    if (suits[index] || (technique.suits == nullptr && technique.is_on(environment_->settings) &&
                         filter.condition && filter.condition->reads_only_values() &&
                         IndexOffer::covers(*table_, filter.formula.formula().columns()))) {
      names.append(names.empty() ? "" : ", ").append(techniques()[index].name);
    }
  }
  return names.empty() ? "tests every row" : names + (is_merged ? ", through a merge" : "");
}

Pushdown::Outcome Pushdown::run(const RowSet& candidates, bool is_first_load) const {
  if (!is_first_load && (candidates.size() < fewest_ticking_rows ||
                         std::ranges::none_of(filters_, [](const Filter& filter) {
                           return filter.condition != nullptr;
                         }))) {
    return {{}, candidates, {}};
  }
  Run run(*this, candidates);
  for (const Technique& technique : techniques()) {
    if (technique.is_on(environment_->settings)) {
      run.apply(technique);
    }
  }
  return run.finish();
}

} // namespace tickgraph
