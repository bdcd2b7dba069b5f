doctest = declare_dependency(
  link_with: static_library('doctest-main', 'support/main.cpp', override_options: ['optimization=0']),
  compile_args: ['-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS'],
)

# Each folder adds {program name: {'sources': files, 'dependencies': [its layer]}}.
suites = {}
subdir('base')
subdir('recycler')
subdir('storage')
subdir('harness')
subdir('operators')
subdir('runtime')
subdir('simulation')
if has_connectors
  subdir('connectors')
endif
if has_command
  subdir('tools')
  subdir('fuzz')
endif

foreach name, suite : suites
  program = executable(
    'test-' + name,
    suite['sources'],
    dependencies: [doctest, suite['dependencies']],
    # The code under test is in the libraries; optimizing the tests would only slow the build.
    override_options: ['optimization=0'],
  )
  test(name, program, timeout: 900, workdir: meson.project_source_root())
endforeach

executable('example-embed', '../examples/embed/main.cpp', dependencies: public_dep)
if has_command and get_option('python_module')
  subdir('manual')
endif
