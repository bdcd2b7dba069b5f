operator_sources += files(
  'ungroups.cpp',
)
