operator_sources += files(
  'appending_join.cpp',
  'cross_join.cpp',
  'full_outer_join.cpp',
  'join_columns.cpp',
  'joins.cpp',
  'left_keys.cpp',
  'longs.cpp',
  'match_lists.cpp',
  'natural_join.cpp',
)
