arrow_path = declare_dependency(link_args: arrow_rpath == '' ? [] : ['-Wl,-rpath,' + arrow_rpath])

suites += {
  'connectors': {
    'sources': files(
      'csv_test.cpp',
      'json_test.cpp',
      'parquet_test.cpp',
      'stream_test.cpp',
      'write_test.cpp',
    ),
    'dependencies': [tickgraph_connectors_dep, json],
  },
  'pushdown': {
    'sources': files(
      'lazy_test.cpp',
      'pushdown_property_test.cpp',
      'pushdown_test.cpp',
      'writing.cpp',
    ),
    'dependencies': [tickgraph_connectors_dep, harness, arrow, arrow_path, json],
  },
}
