#include "python/binding/binding.hpp"

namespace tickgraph::python {
namespace {

/// A table of the package has the engine's as its `_table`.
Argument argument_of(nb::handle object) {
  if (nb::isinstance<nb::dict>(object)) {
    Argument::Named named;
    named.reserve(nb::len(object));
    for (const auto [name, item] : nb::borrow<nb::dict>(object)) {
      named.emplace_back(nb::cast<std::string>(name), argument_of(item));
    }
    return named;
  }
  if (nb::hasattr(object, "_table")) {
    return nb::cast<const HeldTable&>(object.attr("_table"));
  }
  if (PyUnicode_Check(object.ptr()) || !nb::hasattr(object, "__iter__")) {
    return value_of(object);
  }
  Argument::List items;
  for (const nb::handle item : object) {
    items.push_back(argument_of(item));
  }
  return items;
}

HeldTable apply_operation(const HeldTable& table, const std::string& name,
                          const nb::dict& arguments, const nb::dict& params) {
  const Operation operation{name, argument_of(arguments), params_of(params)};
  const Unlocked released;
  return table.apply(operation);
}

HeldHierarchy roll_up(const HeldTable& table, const nb::list& aggs, const Names& by,
                      bool include_constituents, const nb::dict& params) {
  std::vector<Aggregation> calls;
  calls.reserve(aggs.size());
  for (const nb::handle agg : aggs) {
    const Argument call = argument_of(nb::cast<nb::dict>(agg));
    calls.push_back({call.named()->at(0).first, call.named()->at(0).second});
  }
  const Params values = params_of(params);
  const Unlocked released;
  return rollup(table, calls, by, include_constituents, values);
}

void bind_table(nb::module_& module, nb::class_<HeldTable>& table) {
  table.def("fields", [](const HeldTable& self) { return fields_of(self.schema()); })
      .def("is_ticking", &Table::is_ticking)
      .def("is_blink", &Table::is_blink)
      .def("size", &Table::size, unlocked)
      .def(
          "set_name", [](const HeldTable& self, const std::string& name) { self.named(name); },
          unlocked)
      .def(
          "snapshot",
          [](const HeldTable& self) -> Rows {
            const Snapshot snapshot = self.snapshot();
            const Rows& rows = snapshot;
            return rows;
          },
          unlocked)
      .def("apply", apply_operation)
      .def("rollup", roll_up)
      .def(
          "tree",
          [](const HeldTable& self, const std::string& id, const std::string& parent,
             bool promote) -> HeldHierarchy { return self.tree(id, parent, promote); },
          unlocked)
      .def(
          "partition_by",
          [](const HeldTable& self, const Names& by, bool drop_keys) -> HeldPartitions {
            return self.partition_by(by, drop_keys);
          },
          unlocked)
      .def(
          "data_index",
          [](const HeldTable& self, const Names& keys, bool create) -> Held<DataIndex> {
            return data_index(self, keys, create);
          },
          unlocked)
      .def(
          "has_data_index",
          [](const HeldTable& self, const Names& keys) { return has_data_index(self, keys); },
          unlocked);

  nb::class_<Held<DataIndex>>(module, "DataIndex")
      .def("table", [](const Held<DataIndex>& self) -> HeldTable { return self.table(); });
}

void bind_partitions(nb::module_& module) {
  using Self = const HeldPartitions&;
  nb::class_<HeldPartitions>(module, "PartitionedTable")
      .def("key_columns", &PartitionedTable::key_columns)
      .def("is_ticking", &PartitionedTable::is_ticking)
      .def(
          "fields", [](Self self) { return fields_of(self.constituent_schema()); }, unlocked)
      .def(
          "keys", [](Self self) -> HeldTable { return self.keys(); }, unlocked)
      .def(
          "table", [](Self self) -> HeldTable { return self.table(); }, unlocked)
      .def(
          "merge", [](Self self) -> HeldTable { return self.merge(); }, unlocked)
      .def(
          "get_constituent",
          [](Self self, const Row& key) -> std::optional<HeldTable> {
            return self.get_constituent(key);
          },
          unlocked)
      .def(
          "constituent_tables",
          [](Self self) {
            const std::vector<Table> tables = self.constituent_tables();
            return std::vector<HeldTable>(tables.begin(), tables.end());
          },
          unlocked)
      .def("transform", [](Self self, nb::object transform) -> HeldPartitions {
        const Callback callback(std::move(transform));
        const Unlocked released;
        return self.transform([&](const Table& table) {
          std::shared_ptr<Handle> handle;
          callback.with([&](nb::handle function) {
            const nb::object result = function(HeldTable(table));
            handle = nb::cast<const HeldTable&>(result).handle();
          });
          return Table(std::move(handle));
        });
      });

  nb::class_<HeldHierarchy>(module, "HierarchicalTable")
      .def(
          "batch", [](const HeldHierarchy& self) { return self.snapshot().rows; }, unlocked)
      .def(
          "to_string", [](const HeldHierarchy& self) { return to_string(self.snapshot()); },
          unlocked);
}

} // namespace

Referent referent_of(nb::handle object) {
  if (nb::isinstance<HeldListener>(object)) {
    return nb::cast<const HeldListener&>(object);
  }
  if (nb::isinstance<HeldPartitions>(object)) {
    return nb::cast<const HeldPartitions&>(object);
  }
  if (nb::isinstance<HeldHierarchy>(object)) {
    return nb::cast<const HeldHierarchy&>(object);
  }
  return nb::cast<const HeldTable&>(object);
}

void bind_tables(nb::module_& module) {
  nb::class_<HeldTable> table(module, "Table");
  bind_table(module, table);
  bind_listeners(module, table);
  bind_partitions(module);
  bind_scopes(module);
}

} // namespace tickgraph::python
