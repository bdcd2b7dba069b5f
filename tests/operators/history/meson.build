suites += {
  'history': {
    'sources': files(
      'keep_last_test.cpp',
      'kept_rows_test.cpp',
      'other_rows_test.cpp',
      'positions_test.cpp',
      'snapshot_when_test.cpp',
      'twins.cpp',
    ),
    'dependencies': [harness],
  },
}
