operator_sources += files(
  'code_finder.cpp',
  'delta_splitter.cpp',
  'describe_key.cpp',
  'key_grid.cpp',
  'key_table.cpp',
  'rows_by_key.cpp',
  'sort_keys.cpp',
  'tournament.cpp',
)
