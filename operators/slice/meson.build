operator_sources += files(
  'flatten.cpp',
  'positions.cpp',
  'reverse.cpp',
  'slices.cpp',
)
