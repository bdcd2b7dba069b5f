operator_sources += files(
  'code_finder.cpp',
  'delta_splitter.cpp',
  'key_table.cpp',
  'sort_keys.cpp',
)
