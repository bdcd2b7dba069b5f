formula_needs = [storage, boost, dependency('libhwy'), dependency('re2', include_type: 'system')]
formula_library = static_library(
  'tickgraph-formula',
  files(
    'arithmetic.cpp',
    'builder.cpp',
    'comparison.cpp',
    'conversions.cpp',
    'formula.cpp',
    'functions.cpp',
    'kernel.cpp',
    'lexer.cpp',
    'literals.cpp',
    'logic.cpp',
    'match.cpp',
    'node.cpp',
    'number_functions.cpp',
    'parser.cpp',
    'per_code.cpp',
    'rowwise.cpp',
    'simd.cpp',
    'source.cpp',
    'text.cpp',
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
