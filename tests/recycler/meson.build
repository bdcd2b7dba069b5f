suites += {
  'recycler': {'sources': files('pages_test.cpp', 'recycler_test.cpp', 'windows_test.cpp'), 'dependencies': [recycler]},
}
