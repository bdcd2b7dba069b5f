#include "base/limits.hpp"

#include "base/errors.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace tickgraph {

void check_column_count(std::size_t count) {
  constexpr std::size_t most_columns = 20'000;
  if (count > most_columns) {
    fail(ErrorKind::InvalidArgument, "there are {} columns, and the limit is {}", count,
         most_columns);
  }
}

std::size_t usable_memory() {
  std::size_t bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
                      static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  // A container sees its own control group at the root, in version 2 or 1.
  for (const char* file :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::size_t cap = 0; std::ifstream(file) >> cap) {
      bytes = std::min(bytes, cap);
    }
  }
  if (rlimit addresses{}; getrlimit(RLIMIT_AS, &addresses) == 0) {
    bytes = std::min<std::size_t>(bytes, addresses.rlim_cur);
  }
  return bytes;
}

} // namespace tickgraph
