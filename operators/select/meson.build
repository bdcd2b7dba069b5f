operator_sources += files(
  'cached_column.cpp',
  'cell_maps.cpp',
  'column_operations.cpp',
  'filter_views.cpp',
  'other_rows.cpp',
  'placement.cpp',
  'projection.cpp',
)
