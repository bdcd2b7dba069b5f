suites += {
  'history': {
    'sources': files(
      'keep_last_test.cpp',
      'kept_rows_test.cpp',
      'other_rows_test.cpp',
      'positions_test.cpp',
      'script.cpp',
      'snapshot_when_test.cpp',
    ),
    'dependencies': [harness],
  },
}
