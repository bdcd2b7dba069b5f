#include "python/binding/binding.hpp"

namespace tickgraph::python {
namespace {

/// An update that Python may keep for longer than it is valid.
struct LentUpdate {
  const Update* update;

  [[nodiscard]] const Update& get() const {
    if (update == nullptr) {
      throw Error(ErrorKind::InvalidArgument, "an update can be read only in its listener's call");
    }
    return *update;
  }
};

HeldListener listen(const HeldTable& table, nb::object on_update, nb::object on_error,
                    const nb::list& reads) {
  ListenOptions options;
  options.on_error = [callback = Callback(std::move(on_error))](const Error& error) {
    callback.with([&](nb::handle function) { function(error.what()); });
  };
  options.reads.reserve(reads.size());
  for (const nb::handle read : reads) {
    options.reads.push_back(referent_of(read));
  }
  const Callback callback(std::move(on_update));
  const Unlocked released;
  return table.listen(
      [callback](const Update& update) {
        callback.with([&](nb::handle function) {
          const nb::object lent = nb::cast(LentUpdate{&update});
          const auto expire = [](LentUpdate* loan) { loan->update = nullptr; };
          const std::unique_ptr<LentUpdate, decltype(expire)> loan(nb::cast<LentUpdate*>(lent));
          function(lent);
        });
      },
      std::move(options));
}

} // namespace

void bind_listeners(nb::module_& module, nb::class_<HeldTable>& table_class) {
  table_class.def("listen", listen);
  nb::class_<HeldListener>(module, "Listener").def("stop", &Listener::stop, unlocked);

  nb::class_<LentUpdate>(module, "Update")
      .def("is_first", [](const LentUpdate& self) { return self.get().is_first(); })
      .def("added", [](const LentUpdate& self) { return self.get().added(); })
      .def("removed", [](const LentUpdate& self) { return self.get().removed(); })
      .def("modified", [](const LentUpdate& self) { return self.get().modified(); })
      .def("previous", [](const LentUpdate& self) { return self.get().modified_previous(); })
      .def("modified_columns", [](const LentUpdate& self) { return self.get().modified_columns(); })
      .def("shifts",
           [](const LentUpdate& self) {
             nb::list shifts;
             for (const Shift& shift : self.get().shifts()) {
               shifts.append(nb::make_tuple(shift.first, shift.last, shift.distance));
             }
             return shifts;
           })
      .def("table", [](const LentUpdate& self) { return self.get().table(); })
      .def("read",
           [](const LentUpdate& self, const HeldTable& table) { return self.get().read(table); });
}

} // namespace tickgraph::python
