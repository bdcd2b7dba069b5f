base_needs = [fmt, threads]
base_library = static_library(
  'tickgraph-base',
  files(
    'errors.cpp',
  ),
  include_directories: all_headers,
  dependencies: base_needs,
)
base = declare_dependency(
  link_with: base_library,
  include_directories: all_headers,
  dependencies: base_needs,
)
