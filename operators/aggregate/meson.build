operator_sources += files(
  'aggregate.cpp',
  'aggregations.cpp',
  'distinct.cpp',
  'extremes.cpp',
  'group_columns.cpp',
  'members.cpp',
  'percentiles.cpp',
  'statistics.cpp',
  'totals.cpp',
)
