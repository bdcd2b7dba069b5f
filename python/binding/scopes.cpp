#include "python/binding/binding.hpp"

namespace tickgraph::python {
namespace {

using HeldScope = Held<LivenessScope>;

template <auto method> void with_referent(HeldScope& scope, nb::handle object) {
  const Referent referent = referent_of(object);
  const Unlocked released;
  (scope.*method)(referent);
}

} // namespace

void bind_scopes(nb::module_& module) {
  nb::class_<LivenessScope::Opened>(module, "Opened").def("close", &LivenessScope::Opened::close);

  nb::class_<HeldScope>(module, "Scope")
      .def("__init__", [](HeldScope* self) { new (self) HeldScope(LivenessScope()); })
      .def(
          "open", [](HeldScope& self) { return new LivenessScope::Opened(self.open()); },
          nb::rv_policy::take_ownership)
      .def("release", &LivenessScope::release, unlocked)
      .def("manage", with_referent<&ScopeBase::manage>)
      .def("unmanage", with_referent<&ScopeBase::unmanage>)
      .def("preserve", with_referent<&ScopeBase::preserve>);
}

} // namespace tickgraph::python
