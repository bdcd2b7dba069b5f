operator_sources += files(
  'ungroup.cpp',
  'ungroups.cpp',
)
