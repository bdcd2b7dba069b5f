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
  'aggregations': {
    'sources': files('aggregation_cases_test.cpp', 'aggregation_test.cpp'),
    'dependencies': [harness],
  },
}
