operator_sources += files(
  'column_operations.cpp',
  'projection.cpp',
)
