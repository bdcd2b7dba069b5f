operator_sources += files(
  'merges.cpp',
  'stacking_merge.cpp',
  'static_sorted_merge.cpp',
)
