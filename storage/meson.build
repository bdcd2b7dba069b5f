storage_needs = [recycler, utf8proc, dependency('libxxhash').partial_dependency(compile_args: true)]
storage_library = static_library(
  'tickgraph-storage',
  files(
    'batch.cpp',
    'chunk.cpp',
    'dictionary.cpp',
    'interner.cpp',
    'packed_vector.cpp',
    'type.cpp',
    'value.cpp',
  ),
  include_directories: all_headers,
  dependencies: storage_needs,
)
storage = declare_dependency(
  link_with: storage_library,
  include_directories: all_headers,
  dependencies: storage_needs,
)
