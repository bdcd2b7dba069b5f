operator_sources += files(
  'merges.cpp',
)
