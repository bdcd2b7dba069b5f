operator_sources += files(
  'as_of_index.cpp',
  'as_of_joins.cpp',
  'stamp_list.cpp',
  'sweep.cpp',
)
