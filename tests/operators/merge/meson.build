suites += {
  'merges': {
    'sources': files('as_of_test.cpp', 'merge_test.cpp', 'replay_test.cpp'),
    'dependencies': [harness],
  },
}
