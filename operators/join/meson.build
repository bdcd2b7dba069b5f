operator_sources += files(
  'join_columns.cpp',
  'joins.cpp',
)
