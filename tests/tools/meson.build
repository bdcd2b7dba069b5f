command_path = declare_dependency(
  compile_args: '-DTICKGRAPH_COMMAND="@0@"'.format(command.full_path()),
  include_directories: all_headers,
)
suites += {
  'tools': {
    'sources': files(
      'command_test.cpp',
      'join_query_test.cpp',
      'merge_query_test.cpp',
      'order_query_test.cpp',
      'partition_query_test.cpp',
    ),
    'dependencies': [command_path],
  },
}
suites += {
  'report': {'sources': files('trace_report_test.cpp'), 'dependencies': [harness, trace_report]},
}
suites += {'live': {'sources': files('live_test.cpp'), 'dependencies': [command_path]}}
suites += {
  'simulation': {'sources': files('simulation_test.cpp'), 'dependencies': [query, command_path]},
}
