operator_sources += files(
  'histories.cpp',
)
