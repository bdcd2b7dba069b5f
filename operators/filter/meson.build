operator_sources += files(
  'where.cpp',
)
