# run.py looks for it here.
executable(
  'tickgraph-bench',
  files('bare_loops.cpp', 'checksum.cpp', 'worker.cpp'),
  cpp_args: '-DTICKGRAPH_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [query, boost],
)
executable('tickgraph-soak', 'soak.cpp', dependencies: tickgraph_dep)
executable('tickgraph-indexes', 'indexes.cpp', dependencies: tickgraph_dep)
