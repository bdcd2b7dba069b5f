formula_needs = [storage, boost, dependency('libhwy'), dependency('re2', include_type: 'system')]
formula_library = static_library(
  'tickgraph-formula',
  files(
    'arithmetic.cpp',
    'builder.cpp',
    'calendar_functions.cpp',
    'comparison.cpp',
    'conversions.cpp',
    'formula.cpp',
    'functions.cpp',
    'kernel.cpp',
    'lexer.cpp',
    'list_functions.cpp',
    'literals.cpp',
    'logic.cpp',
    'match.cpp',
    'names.cpp',
    'node.cpp',
    'number_functions.cpp',
    'other_rows.cpp',
    'parser.cpp',
    'per_code.cpp',
    'random_functions.cpp',
    'regex_functions.cpp',
    'rowwise.cpp',
    'simd.cpp',
    'source.cpp',
    'string_functions.cpp',
    'text.cpp',
    'time_functions.cpp',
    'vector_folds.cpp',
    'vector_functions.cpp',
    'vector_kernel.cpp',
  ),
  cpp_args: [
    # Baseline, AVX2 and AVX-512 are enough, and each target lengthens the build.
    '-DHWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)',
    # Nothing reads the floating-point flags, and rounding vectorizes only without them.
    '-fno-trapping-math',
  ],
  include_directories: all_headers,
  dependencies: formula_needs,
)
formula = declare_dependency(
  link_with: formula_library,
  include_directories: all_headers,
  dependencies: formula_needs,
)
