suites += {'base': {'sources': files('settings_test.cpp', 'time_test.cpp'), 'dependencies': [base]}}
