operator_sources += files(
  'cached_column.cpp',
  'cell_maps.cpp',
  'column_operations.cpp',
  'other_rows.cpp',
  'placement.cpp',
  'projection.cpp',
  'view_levels.cpp',
)
