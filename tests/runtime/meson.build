suites += {
  'runtime': {
    'sources': files(
      'clock_test.cpp',
      'column_order_test.cpp',
      'filter_order_test.cpp',
      'data_index_test.cpp',
      'failed_allocation_test.cpp',
      'function_test.cpp',
      'graph_test.cpp',
      'lifetime_test.cpp',
      'listener_test.cpp',
      'liveness_test.cpp',
      'memoization_test.cpp',
      'memory_test.cpp',
      'mirror_test.cpp',
      'partition_test.cpp',
      'trace_test.cpp',
    ),
    'dependencies': [harness, json],
  },
}
