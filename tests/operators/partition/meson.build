suites += {
  'partitions': {
    'sources': files('hierarchy_test.cpp', 'partition_cases_test.cpp', 'partition_test.cpp'),
    'dependencies': [harness],
  },
}
