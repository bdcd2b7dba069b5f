operator_sources += files(
  'slices.cpp',
)
