#pragma once

namespace tickgraph::heap {

/// Has `hook` called, on any thread, before each charge to an account. If it throws, so does the
/// allocation; a memory limit could refuse only those that set a new peak. Null removes it.
void set_charge_hook(void (*hook)());

} // namespace tickgraph::heap
