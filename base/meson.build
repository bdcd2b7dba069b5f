base_needs = [compiler.find_library('cctz', has_headers: 'cctz/time_zone.h'), fmt, threads]
base_library = static_library(
  'tickgraph-base',
  files(
    'errors.cpp',
    'time.cpp',
    'time_zone.cpp',
  ),
  include_directories: all_headers,
  dependencies: base_needs,
)
base = declare_dependency(
  link_with: base_library,
  include_directories: all_headers,
  dependencies: base_needs,
)
