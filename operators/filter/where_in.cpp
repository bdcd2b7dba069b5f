#include "operators/filter/where_in.hpp"

#include "operators/filter/row_filter.hpp"
#include "operators/keys/rows_by_key.hpp"

namespace tickgraph {
namespace {

using Id = KeyTable::Id;

Growth growth_of(Growth table, Growth filter, bool keeps_matches) {
  if (filter == Growth::Static || table == Growth::Blink) {
    return table;
  }
  return keeps_matches && only_adds(table) && only_adds(filter) ? Growth::AddOnly : Growth::Any;
}

class WhereIn final : public RowFilter {
public:
  WhereIn(const EnvironmentPtr& environment, const TablePtr& table, const TablePtr& filter,
          const JoinKeys& keys, bool keeps_matches)
      : RowFilter(environment), parent_(table), key_columns_(keys.left), keys_(keys.fields),
        reader_(*table, keys.left), filter_splitter_(filter, keys.right, keys_),
        keeps_matches_(keeps_matches) {
    // No row of a blink table is there to be tested again.
    if (filter->is_ticking() && table->growth != Growth::Blink) {
      splitter_.emplace(table, keys.left, keys_);
    }
    define_filter(*table, growth_of(table->growth, filter->growth, keeps_matches), keys.left);
  }

private:
  Delta step(const Step& step) override {
    keys_.sweep(listed_keys_ + candidates_.key_count(),
                [this](Id id) { return is_listed(id) || candidates_[id].size() > 0; });
    Array<Id> listed;
    Array<Id> unlisted;
    if (step.parents[1]) {
      follow_filter(*step.parents[1], listed, unlisted);
    }
    if (step.is_first_load && table()->is_ticking() && !splitter_) {
      keys_.prepare_to_find();
    }
    Delta out = step.parents[0] ? RowFilter::step(step) : Delta();
    if (splitter_ && step.parents[0]) {
      candidates_.apply(splitter_->split_membership(*step.parents[0]));
    }
    if (splitter_ && !step.is_first_load) {
      expel(candidates_.rows_of(keeps_matches_ ? unlisted : listed).intersect(rows()), out);
      admit(candidates_.rows_of(keeps_matches_ ? listed : unlisted).minus(rows()), out);
    }
    return out;
  }

  /// Counts the filter's rows, and gives the keys that got their first and that lost their last.
  void follow_filter(const Delta& delta, Array<Id>& listed, Array<Id>& unlisted) {
    const Regrouping change = filter_splitter_.regroup(delta);
    counts_.resize(keys_.id_bound());
    // With additions first, no key passes through zero on its way.
    for (const Id id : change.added_groups) {
      if (counts_[id]++ == 0) {
        listed.push_back(id);
      }
    }
    for (const Id id : change.removed_groups) {
      if (--counts_[id] == 0) {
        unlisted.push_back(id);
      }
    }
    listed_keys_ = listed_keys_ + listed.size() - unlisted.size();
  }

  [[nodiscard]] bool is_listed(Id id) const { return id < counts_.size() && counts_[id] > 0; }

  [[nodiscard]] RowSet passing(const RowSet& candidates, const Step& /*step*/) const override {
    const auto indexed = IndexOffer::filter(
        *parent_, key_columns_, candidates, settings().data_index_for_where_threshold,
        [this](const TableData& keys) {
          return listed_among(KeyReader(keys, key_columns_), keys.rows());
        });
    return indexed ? *indexed : in_segments(candidates, [this](const RowSet& rows) {
      return listed_among(reader_, rows);
    });
  }

  [[nodiscard]] RowSet listed_among(const KeyReader& reader, const RowSet& candidates) const {
    // If every known key is listed, as with a static filter, the counts need not be read.
    const bool all_listed = listed_keys_ == keys_.size();
    std::array<Id, block_rows> ids;              // NOLINT(*-member-init)
    std::array<std::uint64_t, block_words> bits; // NOLINT(*-member-init)
    RowSetBuilder passed;
    for_each_run(candidates, [&](Keys run) {
      reader.find(keys_, run, ids.data());
      for (std::size_t base = 0; base < run.size(); base += 64) {
        std::uint64_t matches = 0;
        for (std::size_t bit = std::min<std::size_t>(64, run.size() - base); bit-- > 0;) {
          const Id id = ids[base + bit];
          matches = 2 * matches + (all_listed ? id != KeyTable::no_id : is_listed(id));
        }
        bits[base / 64] = keeps_matches_ ? matches : ~matches;
      }
      passed.add_chosen(run, bits.data());
    });
    return passed.finish();
  }

  TablePtr parent_;
  std::vector<std::size_t> key_columns_;
  KeyTable keys_;
  KeyReader reader_;
  DeltaSplitter filter_splitter_;
  bool keeps_matches_;
  /// By id: the filter's rows with that key.
  Array<std::size_t> counts_;
  std::size_t listed_keys_ = 0;

  /// All the table's rows, passing or not, if a change to the filter may concern them.
  std::optional<DeltaSplitter> splitter_;
  RowsByKey candidates_;
};

} // namespace

OperatorPtr make_where_in(const EnvironmentPtr& environment, const TablePtr& table,
                          const TablePtr& filter, const JoinKeys& keys, bool keeps_matches) {
  return std::make_unique<WhereIn>(environment, table, filter, keys, keeps_matches);
}

} // namespace tickgraph
