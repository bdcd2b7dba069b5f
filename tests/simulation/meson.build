suites += {'random-graphs': {'sources': files('random_graphs_test.cpp'), 'dependencies': [harness]}}
