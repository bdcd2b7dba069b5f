operator_sources += files(
  'partitions.cpp',
)
