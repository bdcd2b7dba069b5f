actors_needs = [operators, compiler.find_library('caf_core', has_headers: 'caf/all.hpp')]
actors_library = static_library(
  'tickgraph-actors',
  files(
    'actor.cpp',
    'actor_system.cpp',
    'cycle.cpp',
    'cycle_times.cpp',
    'graph.cpp',
    'graph_actor.cpp',
    'input_queue.cpp',
    'node.cpp',
    'node_actor.cpp',
    'pace.cpp',
    'recycler_coordinator.cpp',
    'reference.cpp',
    'topology.cpp',
    'watchdog.cpp',
    'worker_pool.cpp',
  ),
  # CAF's queues cast their end marker to an element, which they then only compare.
  cpp_args: compiler.get_supported_arguments('-fno-sanitize=vptr'),
  include_directories: all_headers,
  dependencies: actors_needs,
)
actors = declare_dependency(
  link_with: actors_library,
  include_directories: all_headers,
  dependencies: actors_needs,
)
