suites += {
  'operators': {
    'sources': files(
      'chains_test.cpp',
      'churn_test.cpp',
      'errors_test.cpp',
      'head_tail_test.cpp',
      'select_test.cpp',
      'sort_test.cpp',
      'sources_test.cpp',
      'where_test.cpp',
    ),
    'dependencies': [harness],
  },
}
subdir('aggregate')
subdir('formula')
subdir('history')
subdir('join')
subdir('merge')
subdir('partition')
subdir('window')
