suites += {
  'connectors': {
    'sources': files('csv_test.cpp', 'parquet_test.cpp', 'write_test.cpp'),
    'dependencies': [tickgraph_connectors_dep, json],
  },
}
