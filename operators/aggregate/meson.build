operator_sources += files(
  'aggregate.cpp',
  'aggregations.cpp',
  'extremes.cpp',
  'statistics.cpp',
  'totals.cpp',
)
