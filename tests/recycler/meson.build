suites += {
  'recycler': {'sources': files('recycler_test.cpp', 'windows_test.cpp'), 'dependencies': [recycler]},
}
