suites += {
  'formula': {
    'sources': files(
      'examples.cpp',
      'numbers_test.cpp',
      'operators_test.cpp',
      'sample.cpp',
      'strings_test.cpp',
      'syntax_test.cpp',
      'times_test.cpp',
    ),
    'dependencies': [formula],
  },
}
