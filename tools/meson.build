query_needs = [tickgraph_connectors_dep, json]
query = declare_dependency(
  link_with: static_library(
    'tickgraph-query',
    files(
      'command/driver.cpp',
      'command/interrupt.cpp',
      'query/describe.cpp',
      'query/file_sources.cpp',
      'query/json.cpp',
      'query/params.cpp',
      'query/plan.cpp',
      'query/query.cpp',
      'query/sources.cpp',
      'query/step_result.cpp',
      'query/steps.cpp',
    ),
    include_directories: all_headers,
    dependencies: query_needs,
    # None of this runs once a row or a cycle, and it compiles much faster so.
    override_options: ['optimization=1'],
  ),
  include_directories: all_headers,
  dependencies: query_needs,
)

subdir('trace')

command = executable(
  'tickgraph',
  files(
    'command/change_log.cpp',
    'command/main.cpp',
    'command/reports.cpp',
    'command/run.cpp',
    'command/screen.cpp',
  ),
  cpp_args: '-DTICKGRAPH_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [query, trace_report, dependency('CLI11', include_type: 'system')],
  override_options: ['optimization=0'],
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
  install: true,
)

if get_option('bench')
  subdir('bench')
endif
