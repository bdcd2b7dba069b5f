extracted = custom_target(
  input: 'extract_cpp.py',
  output: 'examples.cpp',
  depfile: 'examples.d',
  depend_files: 'pages.py',
  command: [python, '-B', '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
)
manual_examples = executable(
  'manual-examples',
  ['given.cpp', extracted],
  # An example names a result to show its type.
  cpp_args: ['-Wno-unused-variable', '-Wno-unused-but-set-variable'],
  dependencies: public_dep,
  link_with: connectors_library,
  override_options: ['optimization=0'],
)

manual_environment = environment({'PYTHONPATH': python_path})
manual_environment.prepend('PATH', meson.current_build_dir(), meson.project_build_root() / 'tools')
test(
  'manual',
  python,
  args: ['-m', 'pytest', '--quiet', 'tests/manual'],
  env: manual_environment,
  depends: [manual_examples, command, extension],
  timeout: 300,
  workdir: meson.project_source_root(),
)
