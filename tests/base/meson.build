suites += {'base': {'sources': files('time_test.cpp'), 'dependencies': [base]}}
