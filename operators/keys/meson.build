operator_sources += files(
  'delta_splitter.cpp',
  'key_table.cpp',
  'sort_keys.cpp',
)
