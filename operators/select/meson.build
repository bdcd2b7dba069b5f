operator_sources += files(
  'cached_column.cpp',
  'column_operations.cpp',
  'filter_views.cpp',
  'other_rows.cpp',
  'projection.cpp',
)
