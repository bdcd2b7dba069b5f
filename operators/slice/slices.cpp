#include "operators/slice/slices.hpp"

#include "base/errors.hpp"
#include "operators/history/histories.hpp"

#include <cmath>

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
  std::size_t distance = 0;
  /// So much of the size is added to the distance.
  double fraction = 0;
  bool rounds_up = false;

  /// As in Python, where a negative one counts from the end.
  static Position of(std::int64_t index) {
    const auto bits = static_cast<std::size_t>(index);
    return index < 0 ? Position{End::Tail, -bits} : Position{End::Head, bits};
  }

  [[nodiscard]] std::size_t in(std::size_t size) const {
    const double share = fraction * static_cast<double>(size);
    const std::size_t rows =
        std::min(size, distance + static_cast<std::size_t>(rounds_up ? std::ceil(share) : share));
    return from == End::Head ? rows : size - rows;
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
    } else if (table.is_ticking() && (start.from == End::Tail || start.fraction > 0 ||
                                      table.growth != Growth::AppendOnly)) {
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

/// The rows from an end of the table to `inner`, which counts from that end.
OperatorPtr make_end(const Request& request, Position inner) {
  const Position edge{.from = inner.from, .rounds_up = inner.rounds_up};
  return inner.from == End::Head ? std::make_unique<Slice>(request, edge, inner)
                                 : std::make_unique<Slice>(request, inner, edge);
}

void refuse_blink(const Request& request) {
  if (request.parent->growth == Growth::Blink) {
    fail(ErrorKind::InvalidArgument, "a blink table has no lasting positions; use head or tail");
  }
}

double fraction_of(const Request& request, std::string_view name) {
  refuse_blink(request);
  const double fraction = request.arguments.number(name);
  if (std::isnan(fraction) || fraction < 0 || fraction > 1) {
    fail(ErrorKind::InvalidArgument, "{} is {} but must be a fraction from 0 to 1", name, fraction);
  }
  return fraction;
}

OperatorPtr make_head_or_tail(const Request& request, End end) {
  const std::int64_t count = request.arguments.integer("num_rows");
  if (count < 0) {
    fail(ErrorKind::InvalidArgument, "num_rows is {} but cannot be negative", count);
  }
  const auto size = static_cast<std::size_t>(count);
  if (request.parent->growth == Growth::Blink && count > 0) {
    return end == End::Head ? keep_first_rows(request, size)
                            : keep_latest_rows(request, size, true);
  }
  return make_end(request, {end, size});
}

OperatorPtr make_slice_pct(const Request& request) {
  const double start = fraction_of(request, "start_pct");
  const double end = fraction_of(request, "end_pct");
  if (start > end) {
    fail(ErrorKind::InvalidArgument, "start_pct is {}, which is after end_pct, {}", start, end);
  }
  return std::make_unique<Slice>(request, Position{End::Head, 0, start},
                                 Position{End::Head, 0, end});
}

OperatorPtr make_slice(const Request& request) {
  const std::int64_t start = request.arguments.integer("start");
  const std::int64_t stop = request.arguments.integer("stop");
  if (start > stop && (start < 0 || stop >= 0)) {
    fail(ErrorKind::InvalidArgument, "start is {}, which is after stop, {}", start, stop);
  }
  refuse_blink(request);
  return std::make_unique<Slice>(request, Position::of(start),
                                 start < 0 && stop == 0 ? Position{End::Tail, 0}
                                                        : Position::of(stop));
}

} // namespace

OperatorPtr make_tail(const Request& request, std::size_t count) {
  return make_end(request, {End::Tail, count});
}

void declare_slices(OperationKinds& kinds) {
  using enum Parameter::Kind;
  const auto declare_end = [&](const std::string& name, End end) {
    kinds.push_back({name, {{"num_rows", Integer}}, [end](const Request& request) {
                       return make_head_or_tail(request, end);
                     }});
    kinds.push_back({name + "_pct", {{"pct", Number}}, [end](const Request& request) {
                       return make_end(request, {end, 0, fraction_of(request, "pct"), true});
                     }});
  };
  declare_end("head", End::Head);
  declare_end("tail", End::Tail);
  kinds.push_back({"slice", {{"start", Integer}, {"stop", Integer}}, make_slice});
  kinds.push_back({"slice_pct", {{"start_pct", Number}, {"end_pct", Number}}, make_slice_pct});
  kinds.push_back({"reverse", {}, make_reverse});
  kinds.push_back({"flatten", {}, make_flatten});
}

} // namespace tickgraph
