recycler_needs = [base, boost]
recycler_library = static_library(
  'tickgraph-recycler',
  files(
    'heap.cpp',
    'pages.cpp',
    'recycler.cpp',
    'recyclers.cpp',
    'slabs.cpp',
    'windows.cpp',
  ),
  include_directories: all_headers,
  dependencies: recycler_needs,
)
recycler = declare_dependency(
  link_with: recycler_library,
  include_directories: all_headers,
  dependencies: recycler_needs,
)
