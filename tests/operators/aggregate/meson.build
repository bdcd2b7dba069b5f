suites += {
  'aggregations': {
    'sources': files('aggregation_cases_test.cpp', 'aggregation_test.cpp'),
    'dependencies': [harness],
  },
  'groups': {
    'sources': files('group_cases_test.cpp', 'group_test.cpp'),
    'dependencies': [harness],
  },
}
