harness_needs = [tickgraph_dep, fmt, declare_dependency(include_directories: all_headers)]
harness = declare_dependency(
  # Unlike the tests, it is optimized: most of their time is spent in it.
  link_with: static_library(
    'harness',
    files(
      'aggregation_steps.cpp',
      'check.cpp',
      'fixtures.cpp',
      'folds.cpp',
      'frame.cpp',
      'generator.cpp',
      'seeds.cpp',
      'steps.cpp',
      'validator.cpp',
      'values.cpp',
    ),
    dependencies: harness_needs,
    override_options: ['optimization=1'],
  ),
  dependencies: harness_needs,
)

suites += {
  'harness': {'sources': files('check_test.cpp', 'validator_test.cpp'), 'dependencies': [harness]},
}
