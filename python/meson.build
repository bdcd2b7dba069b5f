python = import('python').find_installation(get_option('python'), pure: false)
nanobind_folder = run_command(
  python,
  '-c',
  'import nanobind; print(nanobind.__path__[0])',
  check: true,
).stdout().strip()
nanobind_headers = declare_dependency(
  compile_args: [
    '-isystem' + nanobind_folder / 'include',
    '-isystem' + nanobind_folder / 'ext/robin_map/include',
  ],
  dependencies: python.dependency(include_type: 'system'),
)
nanobind = static_library(
  'nanobind',
  nanobind_folder / 'src/nb_combined.cpp',
  dependencies: nanobind_headers,
  cpp_args: '-w',
  gnu_symbol_visibility: 'hidden',
  override_options: ['optimization=1'],
)

# A wheel keeps an absolute path to the build's Arrow, but not a relative one.
arrow_from_build = ''
if arrow_rpath != ''
  arrow_from_build = '$ORIGIN' / import('fs').relative_to(arrow_rpath, meson.current_build_dir())
endif

# It has the engine and the connectors inside, so that a wheel needs no other file of ours.
extension = python.extension_module(
  '_tickgraph',
  files(
    'binding/arrow.cpp',
    'binding/data.cpp',
    'binding/files.cpp',
    'binding/graphs.cpp',
    'binding/listeners.cpp',
    'binding/module.cpp',
    'binding/runtime.cpp',
    'binding/scopes.cpp',
    'binding/tables.cpp',
    'binding/threads.cpp',
  ),
  objects: [
    tickgraph_library.extract_all_objects(recursive: false),
    connectors_library.extract_all_objects(recursive: false),
  ],
  include_directories: all_headers,
  dependencies: [nanobind_headers, actors, arrow, boost_json, fmt, dependency('iconv')],
  link_with: nanobind,
  link_whole: engine_layers,
  link_args: '-Wl,-Bsymbolic',
  build_rpath: arrow_from_build,
  # Once installed, it lies beside the pyarrow whose Arrow it uses.
  install_rpath: '$ORIGIN/pyarrow',
  override_options: ['optimization=1'],
  install: true,
  install_tag: 'python-runtime',
)
alias_target('python-module', extension)

install_subdir(
  'tickgraph',
  install_dir: python.get_install_dir(),
  install_tag: 'python-runtime',
  exclude_directories: ['__pycache__', 'experimental/__pycache__', 'stream/__pycache__'],
)

if get_option('tests')
  python_path = [meson.current_source_dir(), meson.current_build_dir()]
  test(
    'python',
    python,
    args: ['-m', 'pytest', '--quiet', 'tests/python'],
    env: {'PYTHONPATH': python_path},
    depends: extension,
    timeout: 300,
    workdir: meson.project_source_root(),
  )
endif
