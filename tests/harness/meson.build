harness_needs = [tickgraph_dep, fmt, declare_dependency(include_directories: all_headers)]
# Unlike the tests it is optimized, as most of their time is spent in it.
harness_library = static_library(
  'harness',
  files(
    'aggregation_steps.cpp',
    'check.cpp',
    'fixtures.cpp',
    'folds.cpp',
    'frame.cpp',
    'generator.cpp',
    'hierarchy_twins.cpp',
    'history_steps.cpp',
    'join_steps.cpp',
    'merge_steps.cpp',
    'partition_steps.cpp',
    'position_steps.cpp',
    'scripted_source.cpp',
    'seeds.cpp',
    'steps.cpp',
    'validator.cpp',
    'values.cpp',
    'window_steps.cpp',
  ),
  dependencies: harness_needs,
  override_options: ['optimization=1'],
)
harness = declare_dependency(
  # Objects are linked first, so their copies of inline functions win over the tests' slow ones.
  objects: harness_library.extract_all_objects(recursive: false),
  dependencies: harness_needs,
)

suites += {
  'harness': {'sources': files('check_test.cpp', 'validator_test.cpp'), 'dependencies': [harness]},
}
