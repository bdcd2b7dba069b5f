operator_sources += files(
  'filter_views.cpp',
  'row_filter.cpp',
  'where.cpp',
  'where_in.cpp',
)
