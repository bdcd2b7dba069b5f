#include "tests/harness/position_steps.hpp"

#include <cmath>
#include <numeric>

namespace tickgraph::harness {
namespace {

/// `bounds` gives the first position and the one after the last, from the size.
Step part(const std::string& label, const std::function<Table(const Table&)>& build, bool appends,
          const std::function<std::pair<double, double>(double)>& bounds) {
  return unary(label, build, [=](const Frame& input) {
    const auto [start, stop] = bounds(static_cast<double>(input.rows.size()));
    return Frame{
        .schema = input.schema,
        .rows = {input.rows.begin() + std::lround(start), input.rows.begin() + std::lround(stop)},
        .traits = {.append_only = appends && input.traits.append_only}};
  });
}

Value neighbour_of(const Frame& frame, std::size_t row, const Neighbour& neighbour) {
  const std::size_t column = frame.schema.index_of(neighbour.column);
  const std::size_t other = row + static_cast<std::size_t>(neighbour.distance);
  return other < frame.rows.size() ? frame.rows[other][column]
                                   : Value::null(frame.schema[column].type);
}

} // namespace

Step reverse() {
  return unary("reverse", &Table::reverse, [](const Frame& input) {
    return Frame{.schema = input.schema,
                 .rows = {input.rows.rbegin(), input.rows.rend()},
                 .traits = {.blink = input.traits.blink}};
  });
}

Step flatten() {
  return unary("flatten", &Table::flatten, [](Frame frame) {
    std::iota(frame.keys.begin(), frame.keys.end(), 0);
    return frame;
  });
}

Step head_pct(double pct) {
  return part(
      fmt::format("head_pct({})", pct), [=](const Table& table) { return table.head_pct(pct); },
      true, [=](double size) { return std::pair(0.0, std::ceil(pct * size)); });
}

Step tail_pct(double pct) {
  return part(
      fmt::format("tail_pct({})", pct), [=](const Table& table) { return table.tail_pct(pct); },
      false, [=](double size) { return std::pair(size - std::ceil(pct * size), size); });
}

Step slice_pct(double start, double end) {
  return part(
      fmt::format("slice_pct({}, {})", start, end),
      [=](const Table& table) { return table.slice_pct(start, end); }, false,
      [=](double size) { return std::pair(std::floor(start * size), std::floor(end * size)); });
}

Step with_neighbours(const std::string& operation, const std::vector<Neighbour>& neighbours) {
  Strings texts;
  for (const auto& [name, column, distance] : neighbours) {
    texts.push_back(fmt::format("{} = {}_[ii {:+}]", name, column, distance));
  }
  return unary(
      call(operation, texts), [=](const Table& table) { return table.apply({operation, texts}); },
      [=](Frame frame) {
        for (const Neighbour& neighbour : neighbours) {
          for (std::size_t row = 0; row < frame.rows.size(); ++row) {
            frame.rows[row].push_back(neighbour_of(frame, row, neighbour));
          }
          std::vector<Field> fields(frame.schema.begin(), frame.schema.end());
          fields.push_back({neighbour.name, fields[frame.schema.index_of(neighbour.column)].type});
          frame.schema = fields;
          frame.traits.append_only = frame.traits.append_only && neighbour.distance <= 0;
        }
        return frame;
      });
}

Step where_rises_from(const std::string& column, std::int64_t distance) {
  const std::string text = fmt::format("{0} > -(-{0}_[i {1:+}])", column, distance);
  return unary(
      text, [=](const Table& table) { return table.where(text); },
      [=](const Frame& input) {
        Frame result{.schema = input.schema, .traits = input.traits};
        result.traits.append_only = input.traits.append_only && distance < 0;
        for (std::size_t row = 0; row < input.rows.size(); ++row) {
          if (std::is_gt(order(input.rows[row][input.schema.index_of(column)],
                               neighbour_of(input, row, {"", column, distance})))) {
            result.rows.push_back(input.rows[row]);
            result.keys.push_back(input.keys[row]);
          }
        }
        return result;
      });
}

} // namespace tickgraph::harness
