suites += {
  'joins': {
    'sources': files(
      'indexed_test.cpp',
      'join_cases_test.cpp',
      'join_test.cpp',
      'key_lookup_test.cpp',
    ),
    'dependencies': [harness],
  },
}
