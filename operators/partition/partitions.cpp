#include "operators/partition/partitions.hpp"

#include "base/errors.hpp"
#include "operators/operations.hpp"

namespace tickgraph {

std::vector<KeyTable::Id> PartitionKeys::in_order() const {
  std::vector<Id> ids;
  ids.reserve(by_row.size());
  for (const auto& [row, id] : by_row) {
    ids.push_back(id);
  }
  return ids;
}

void PartitionKeys::sort_by_row(std::vector<Id>& ids) const {
  // While no key leaves, ids and rows are given out alike.
  if (can_leave) {
    std::ranges::sort(ids, {}, [this](Id id) { return by_id[id].row; });
  } else {
    std::ranges::sort(ids);
  }
}

RowSet PartitionKeys::rows_of(std::span<const Id> ids) const {
  RowSetBuilder rows;
  for (const Id id : ids) {
    rows.add(by_id[id].row);
  }
  return rows.finish();
}

const Partitions::Constituent* Partitions::find(const std::string& key_name) const {
  const auto found = keys->by_name.find(key_name);
  return found != keys->by_name.end() ? &by_id[found->second] : nullptr;
}

Growth Partitions::growth_with_keys() const {
  return keys->can_leave && model->growth != Growth::Blink ? Growth::Any : model->growth;
}

Delta Partitions::publish(std::span<const Id> left, std::span<const Id> arrived) {
  Delta delta{.removed = keys->rows_of(left),
              .added = keys->rows_of(arrived),
              .modified = keys->rows_of(changed)};
  delta.modified_columns.add(0);
  delta.apply_to(current);
  return delta;
}

void Partitions::end_cycle(std::span<const Id> left) {
  for (const Id id : changed) {
    by_id[id].delta = nullptr;
  }
  for (const Id id : left) {
    by_id[id] = {};
  }
  changed.clear();
  whole_delta = nullptr;
}

std::string key_name(std::span<const Value> key) {
  std::string name;
  for (const Value& value : key) {
    name += &value == key.data() ? "" : ", ";
    const Type type = value.is_null() ? Type::Null : value.type();
    if (type.is_vector()) {
      name += "[" + key_name(value.as_vector()) + "]";
    } else if (type == Type::String || type == Type::Bytes || type == Type::Char) {
      name += '\'';
      for (const char letter : value.to_string()) {
        name.append(letter == '\'' ? 2 : 1, letter);
      }
      name += '\'';
    } else {
      name += type.is_floating() && value.as_double() == 0 ? "0" : value.to_string();
    }
  }
  return name;
}

std::vector<std::size_t> distinct_columns(const Schema& schema,
                                          const std::vector<std::string>& by) {
  for (const std::string& name : by) {
    if (std::ranges::count(by, name) > 1) {
      fail(ErrorKind::InvalidArgument, "'{}' is named twice in 'by'", name);
    }
  }
  return schema.indexes_of(by);
}

/// Their results are not plain tables, so the runtime makes them by their own methods. Query files
/// take their arguments from here.
void declare_partitions(OperationKinds& kinds) {
  using enum Parameter::Kind;
  kinds.push_back({"partition_by", {{"by", Texts}, {"drop_keys", Flag, true, false}}, nullptr});
  kinds.push_back({"tree",
                   {{"id_col", Text}, {"parent_col", Text}, {"promote_orphans", Flag, true, false}},
                   nullptr});
  kinds.push_back(
      {"rollup",
       {{"aggs", Calls}, {"by", Texts, true}, {"include_constituents", Flag, true, false}},
       nullptr});
}

} // namespace tickgraph
