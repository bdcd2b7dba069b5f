suites += {
  'windows': {'sources': files('window_cases_test.cpp', 'window_test.cpp'), 'dependencies': [harness]},
}
