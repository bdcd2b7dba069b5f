project(
  'tickgraph',
  'cpp',
  version: '0.1.0',
  meson_version: '>= 1.3',
  default_options: [
    'cpp_std=c++20',
    'buildtype=release',
    'libdir=lib',
    'warning_level=2',
    'b_ndebug=if-release',
  ],
)

compiler = meson.get_compiler('cpp')
add_project_arguments(
  compiler.get_supported_arguments(
    '-Wshadow=local',
    # g++ 12 raises it inside std::string's operator+.
    '-Wno-restrict',
    # And this one on every moved std::variant.
    '-Wno-maybe-uninitialized',
    # Fused multiply-add would make results depend on the processor.
    '-ffp-contract=off',
    '-fno-math-errno',
    '-fno-strict-aliasing',
    '-fno-semantic-interposition',
    '-mpopcnt',
    '-mtls-dialect=gnu2',
    '-fno-plt',
  ),
  language: 'cpp',
)

public_headers = include_directories('include')
all_headers = [public_headers, include_directories('.')]

# Meson misses a Boost that is only headers, which is all we need. The flat map came with 1.81.
boost = dependency('boost', version: '>= 1.81', include_type: 'system', required: false)
compiler.has_header('boost/unordered/unordered_flat_map.hpp', dependencies: boost, required: true)
fmt = dependency('fmt', version: '>= 9')
json = dependency('nlohmann_json')
threads = dependency('threads')
utf8proc = dependency('libutf8proc')

# Each layer is a library that links only the one before it.
subdir('base')
subdir('recycler')
subdir('storage')
subdir('operators/formula')
subdir('operators')
subdir('actors')
subdir('runtime')
if get_option('connectors').allowed()
  subdir('connectors')
endif
has_connectors = is_variable('tickgraph_connectors_dep')
has_command = has_connectors and get_option('command')
if has_command
  subdir('tools')
endif
if get_option('python_module')
  assert(has_connectors, 'the Python module needs the connectors')
  subdir('python')
endif

subdir('packaging')

if get_option('tests')
  subdir('tests')
endif
