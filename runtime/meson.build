engine_layers = [
  base_library,
  recycler_library,
  storage_library,
  formula_library,
  operators_library,
  actors_library,
]
tickgraph_library = shared_library(
  'tickgraph',
  files(
    'agg.cpp',
    'data_index.cpp',
    'engine.cpp',
    'handle.cpp',
    'hierarchical_table.cpp',
    'indexes.cpp',
    'inline_listener.cpp',
    'input.cpp',
    'listener.cpp',
    'liveness.cpp',
    'mirror.cpp',
    'partitioned_table.cpp',
    'print_hierarchy.cpp',
    'print_rows.cpp',
    'queued_listener.cpp',
    'recording.cpp',
    'rows.cpp',
    'runtime.cpp',
    'scope.cpp',
    'simulation.cpp',
    'table.cpp',
    'table_operations.cpp',
    'update_graph.cpp',
    'updateby.cpp',
  ),
  dependencies: actors,
  link_whole: engine_layers,
  link_args: compiler.get_supported_link_arguments('-Wl,-Bsymbolic-functions'),
  version: meson.project_version(),
  install: true,
)

# For the project's own programs, which may also include its private headers.
tickgraph_dep = declare_dependency(
  link_with: tickgraph_library,
  include_directories: all_headers,
  dependencies: [fmt, threads],
)
