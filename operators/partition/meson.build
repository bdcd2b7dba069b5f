operator_sources += files(
  'constituent.cpp',
  'hierarchy.cpp',
  'merged_constituents.cpp',
  'partition_by.cpp',
  'partitions.cpp',
  'rollup.cpp',
  'slotted_columns.cpp',
  'transform.cpp',
  'tree.cpp',
)
