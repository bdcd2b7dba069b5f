storage_needs = [
  recycler,
  utf8proc,
  dependency('libhwy-contrib'),
  dependency('libxxhash').partial_dependency(compile_args: true),
]
storage_library = static_library(
  'tickgraph-storage',
  files(
    'array_column.cpp',
    'array_column_read.cpp',
    'arrow_export.cpp',
    'arrow_import.cpp',
    'arrow_reader.cpp',
    'batch.cpp',
    'block_directory.cpp',
    'chunk.cpp',
    'column_dictionary.cpp',
    'delta.cpp',
    'dictionary.cpp',
    'interner.cpp',
    'packed_vector.cpp',
    'print.cpp',
    'row_set.cpp',
    'row_tree.cpp',
    'segments.cpp',
    'sorting.cpp',
    'table_data.cpp',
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
