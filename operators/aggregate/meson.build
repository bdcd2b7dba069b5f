operator_sources += files(
  'aggregate.cpp',
  'aggregations.cpp',
  'distinct.cpp',
  'extremes.cpp',
  'group_columns.cpp',
  'members.cpp',
  'percentiles.cpp',
  'picked_rows.cpp',
  'pickers.cpp',
  'statistics.cpp',
  'totals.cpp',
  'unique.cpp',
)
