# Optimized like the harness, as the tests spend most of their time in it.
window_twin = static_library(
  'window-twin',
  'twin.cpp',
  dependencies: harness_needs,
  override_options: ['optimization=1'],
)
suites += {
  'windows': {
    'sources': files('window_cases_test.cpp', 'window_test.cpp'),
    'dependencies': [harness, declare_dependency(objects: window_twin.extract_all_objects(recursive: false))],
  },
}
