operator_sources += files(
  'delta_merger.cpp',
  'histories.cpp',
  'keep_last.cpp',
  'kept_rows.cpp',
  'snapshot_when.cpp',
)
