suites += {
  'merges': {
    'sources': files('merge_test.cpp'),
    'dependencies': [harness],
  },
}
