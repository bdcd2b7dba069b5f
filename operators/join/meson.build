operator_sources += files(
  'joins.cpp',
)
