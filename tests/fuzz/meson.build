fuzz_needs = [query, trace_report]
fuzz_targets = declare_dependency(
  link_with: static_library(
    'fuzz-targets',
    files('../operators/formula/sample.cpp', 'formula.cpp', 'query.cpp', 'trace.cpp'),
    dependencies: fuzz_needs,
    override_options: ['optimization=0'],
  ),
  dependencies: fuzz_needs,
)
suites += {'fuzz-targets': {'sources': files('targets_test.cpp'), 'dependencies': [fuzz_targets]}}

# Only clang can link it, in the build of `./dev fuzz`. Others declare it for the linters.
executable(
  'fuzzer',
  files('main.cpp', 'mutations.cpp'),
  # Coverage of the mutations would only be noise.
  cpp_args: compiler.get_supported_arguments('-fno-sanitize=fuzzer-no-link'),
  link_args: '-fsanitize=fuzzer',
  dependencies: [fuzz_targets, json],
  build_by_default: false,
)
