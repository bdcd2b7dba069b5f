operator_sources += files(
  'row_filter.cpp',
  'where.cpp',
  'where_in.cpp',
)
