suites += {
  'random-graphs': {
    'sources': files(
      'delivery.cpp',
      'draws.cpp',
      'growth.cpp',
      'network.cpp',
      'picker.cpp',
      'probes.cpp',
      'random_graphs_test.cpp',
      'sources.cpp',
    ),
    'dependencies': [harness],
  },
}
