#include "base/errors.hpp"
#include "operators/history/histories.hpp"
#include "storage/all_keys.hpp"

namespace tickgraph {
namespace {

enum class Keep : std::uint8_t { First, Latest };

/// It copies its rows, as the parent may drop them. Keys are never reused, so nothing is
/// overwritten, and blocks are freed as the keys move past them.
class KeptRows final : public Operator {
public:
  KeptRows(const Request& request, Keep keep, std::size_t count, bool initialize)
      : Operator(request.environment), parent_(request.parent), keeps_first_(keep == Keep::First),
        count_(count), initialize_(initialize) {
    limit_reuse(Reuse::WhileUnchanged);
    define({parent_->schema, add_columns(parent_->schema, keeps_first_), nullptr,
            keeps_first_ ? Growth::AppendOnly : Growth::Any, keeps_first_});
  }

private:
  Delta step(const Step& step) override {
    const Delta& in = *step.parents[0];
    if (!in.modified.empty() || !in.shifts.empty()) {
      fail(ErrorKind::InvalidArgument,
           "its parent {} rows, but a ring can follow only additions; use tail",
           in.modified.empty() ? "shifted" : "modified");
    }
    if (step.is_first_load && !initialize_) {
      return {};
    }
    const std::size_t taken =
        std::min(in.added.size(), keeps_first_ ? count_ - rows().size() : count_);
    Delta out{.removed = rows().slice(0, std::max(rows().size() + taken, count_) - count_),
              .added = RowSet::range(next_key_, taken)};
    store_rows(*parent_, in.added.slice(keeps_first_ ? 0 : in.added.size() - taken, taken),
               stored(), next_key_, executor());
    next_key_ += static_cast<RowKey>(taken);
    out.apply_to(rows());
    return out;
  }

  TablePtr parent_;
  bool keeps_first_;
  std::size_t count_;
  bool initialize_;
  RowKey next_key_ = 0;
};

} // namespace

void store_rows(const TableData& from, const RowSet& rows, StoredColumns to, RowKey first,
                Executor& executor) {
  if (rows.empty()) {
    return;
  }
  const AllKeys all(rows);
  const Keys keys = all.keys();
  executor.run_if(keys.size() >= parallel_rows, from.columns.size(), [&](std::size_t column) {
    // Parts end where the new blocks do, so that the column adopts whole ones.
    for (std::size_t done = 0; done < keys.size();) {
      const RowKey key = first + static_cast<RowKey>(done);
      const std::size_t count = std::min(keys.size() - done, block_rows - offset_of(key));
      to[column]->write(Keys::range(key, count),
                        from.columns[column]->read(keys.slice(done, count), Version::Current),
                        Cells::Unused);
      done += count;
    }
  });
}

OperatorPtr keep_first_rows(const Request& request, std::size_t count) {
  return std::make_unique<KeptRows>(request, Keep::First, count, true);
}

OperatorPtr keep_latest_rows(const Request& request, std::size_t count, bool initialize) {
  return std::make_unique<KeptRows>(request, Keep::Latest, count, initialize);
}

} // namespace tickgraph
