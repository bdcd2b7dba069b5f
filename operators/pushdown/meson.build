operator_sources += files(
  'condition.cpp',
  'pushdown.cpp',
  'techniques.cpp',
  'zones.cpp',
)
