chart_js = get_option('chart_js')
embedded = custom_target(
  input: ['embed.py', 'page.html', 'page.js', chart_js],
  output: 'page.cpp',
  command: [
    find_program('python3'),
    '@INPUT0@',
    '@OUTPUT@',
    ['tickgraph_page_html', '@INPUT1@'],
    ['tickgraph_page_js', '@INPUT2@'],
    ['tickgraph_chart_js', '@INPUT3@'],
  ],
)

trace_needs = [tickgraph_connectors_dep, boost, json, dependency('simdjson', include_type: 'system')]
trace_report = declare_dependency(
  link_with: static_library(
    'tickgraph-trace',
    embedded,
    files(
      'costs.cpp',
      'diagnosis.cpp',
      'html.cpp',
      'json.cpp',
      'perfetto.cpp',
      'reader.cpp',
      'report.cpp',
      'summary.cpp',
      'tables.cpp',
      'text.cpp',
    ),
    include_directories: all_headers,
    dependencies: trace_needs,
    override_options: ['optimization=1'],
  ),
  dependencies: trace_needs,
)
