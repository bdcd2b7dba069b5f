#include "base/errors.hpp"
#include "operators/operations.hpp"

#include <limits>

namespace tickgraph {
namespace {

enum class End : std::uint8_t { Head, Tail };

RowSet between(const RowSet& rows, RowKey first, RowKey last) {
  RowSetBuilder part;
  if (first <= last) {
    row_tree::Cursor cursor = rows.cursor();
    part.add_from(cursor, first, last);
  }
  return part.finish();
}

/// A position counted from the start of a table, or back from its end.
struct Position {
  End from;
  std::size_t distance;

  /// As in Python, where a negative one counts from the end.
  static Position of(std::int64_t index) {
    const auto bits = static_cast<std::size_t>(index);
    return index < 0 ? Position{End::Tail, -bits} : Position{End::Head, bits};
  }

  [[nodiscard]] std::size_t in(std::size_t size) const {
    return from == End::Head ? std::min(distance, size) : size - std::min(distance, size);
  }
  bool operator==(const Position&) const = default;
};

/// The rows from one position to before another.
class Slice final : public Operator {
public:
  Slice(const Request& request, Position start, Position stop)
      : Operator(request.environment), parent_(request.parent), start_(start), stop_(stop) {
    TableData table = *parent_;
    table.tracked = nullptr;
    if (start == stop) {
      table.growth = Growth::Static;
    } else if (table.is_ticking() &&
               (start.from == End::Tail || table.growth != Growth::AppendOnly)) {
      table.growth = Growth::Any;
    }
    define(std::move(table));
  }

private:
  Delta step(const Step& step) override {
    const Delta& in = *step.parents[0];
    const RowSet& all = parent_->rows();
    const std::size_t start = start_.in(all.size());
    const std::size_t stop = stop_.in(all.size());
    if (start >= stop) {
      return {.removed = std::exchange(rows(), {})};
    }
    Delta out = follow_parent(in, rows());
    const RowKey first = all.at(start);
    const RowKey last = all.at(stop - 1);

    if (!rows().empty()) {
      RowSet leaving = between(rows(), 0, first - 1);
      if (rows().last() > last) {
        leaving.insert(between(rows(), last + 1, rows().last()));
      }
      out.removed.insert(out.shifts.undo(leaving));
      rows().remove(leaving);
    }
    out.modified = rows().intersect(in.modified);
    out.modified_columns = in.modified_columns;
    if (rows().empty()) {
      out.added = between(all, first, last);
    } else {
      // Among the rows that stay, only the parent's additions can be new.
      out.added = between(all, first, rows().first() - 1);
      out.added.insert(between(in.added, rows().first(), rows().last()));
      if (rows().last() < last) {
        out.added.insert(between(all, rows().last() + 1, last));
      }
    }
    rows().insert(out.added);
    return out;
  }

  TablePtr parent_;
  Position start_;
  Position stop_;
};

/// The first or the latest rows that a blink table has had, copied because it drops them.
class BlinkSlice final : public Operator {
public:
  BlinkSlice(const Request& request, End end, std::size_t count)
      : Operator(request.environment), parent_(request.parent), end_(end), count_(count) {
    limit_reuse(Reuse::WhileUnchanged);
    const bool is_head = end == End::Head;
    define({parent_->schema, add_columns(parent_->schema, is_head), nullptr,
            is_head ? Growth::AppendOnly : Growth::Any, is_head});
  }

private:
  Delta step(const Step& step) override {
    const RowSet& arrived = step.parents[0]->added;
    const std::size_t taken =
        std::min(arrived.size(), end_ == End::Head ? count_ - rows().size() : count_);
    Delta out;
    out.removed = rows().slice(0, std::max(rows().size() + taken, count_) - count_);
    out.added = RowSet::range(next_key_, taken);
    for_each_run(arrived.slice(end_ == End::Head ? 0 : arrived.size() - taken, taken),
                 [&](Keys keys) {
                   for (std::size_t column = 0; column < stored().size(); ++column) {
                     stored()[column]->write(Keys::range(next_key_, keys.size()),
                                             parent_->columns[column]->read(keys, Version::Current),
                                             Cells::Unused);
                   }
                   next_key_ += static_cast<RowKey>(keys.size());
                 });
    out.apply_to(rows());
    return out;
  }

  TablePtr parent_;
  End end_;
  std::size_t count_;
  RowKey next_key_ = 0;
};

OperatorPtr make_slice(const Request& request, End end) {
  const std::int64_t count = request.arguments.integer("num_rows");
  if (count < 0) {
    fail(ErrorKind::InvalidArgument, "num_rows is {} but cannot be negative", count);
  }
  if (request.parent->growth == Growth::Blink && count > 0) {
    return std::make_unique<BlinkSlice>(request, end, static_cast<std::size_t>(count));
  }
  const Position edge{end, 0};
  const Position inner{end, static_cast<std::size_t>(count)};
  return std::make_unique<Slice>(request, end == End::Head ? edge : inner,
                                 end == End::Head ? inner : edge);
}

OperatorPtr make_range(const Request& request) {
  const std::int64_t start = request.arguments.integer("start");
  const std::int64_t stop = request.arguments.integer("stop");
  if (start > stop && (start < 0 || stop >= 0)) {
    fail(ErrorKind::InvalidArgument, "start is {}, which is after stop, {}", start, stop);
  }
  if (request.parent->growth == Growth::Blink) {
    fail(ErrorKind::InvalidArgument, "a blink table has no lasting positions; use head or tail");
  }
  return std::make_unique<Slice>(request, Position::of(start),
                                 start < 0 && stop == 0 ? Position{End::Tail, 0}
                                                        : Position::of(stop));
}

} // namespace

void declare_slices(OperationKinds& kinds) {
  const Parameter num_rows{"num_rows", Parameter::Kind::Integer};
  kinds.push_back({"slice",
                   {{"start", Parameter::Kind::Integer}, {"stop", Parameter::Kind::Integer}},
                   make_range});
  kinds.push_back(
      {"head", {num_rows}, [](const Request& request) { return make_slice(request, End::Head); }});
  kinds.push_back(
      {"tail", {num_rows}, [](const Request& request) { return make_slice(request, End::Tail); }});
}

} // namespace tickgraph
