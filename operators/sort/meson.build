operator_sources += files(
  'sort.cpp',
  'sorted_leaf.cpp',
  'sorted_rows.cpp',
)
