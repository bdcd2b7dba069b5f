suites += {
  'aggregations': {
    'sources': files('aggregation_cases_test.cpp', 'aggregation_test.cpp'),
    'dependencies': [harness],
  },
}
