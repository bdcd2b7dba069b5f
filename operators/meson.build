operator_sources = files(
  'arguments.cpp',
  'backlog.cpp',
  'bound_formula.cpp',
  'chain.cpp',
  'concurrency.cpp',
  'expression.cpp',
  'host_functions.cpp',
  'operations.cpp',
  'operator.cpp',
)
subdir('aggregate')
subdir('asof')
subdir('filter')
subdir('history')
subdir('index')
subdir('join')
subdir('keys')
subdir('merge')
subdir('mirror')
subdir('partition')
subdir('pushdown')
subdir('select')
subdir('slice')
subdir('sort')
subdir('source')
subdir('ungroup')
subdir('window')

operators_needs = [formula]
operators_library = static_library(
  'tickgraph-operators',
  operator_sources,
  include_directories: all_headers,
  dependencies: operators_needs,
)
operators = declare_dependency(
  link_with: operators_library,
  include_directories: all_headers,
  dependencies: operators_needs,
)
