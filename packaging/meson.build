# What a program needs to find and link the installed libraries, or to use this as a subproject.

install_subdir('../include/tickgraph', install_dir: get_option('includedir'))

pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name: 'tickgraph',
  description: 'Tables that update incrementally',
  libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-ltickgraph', '-pthread'],
  requires: 'fmt',
)
public_dep = declare_dependency(
  link_with: tickgraph_library,
  include_directories: public_headers,
  dependencies: [fmt, threads],
)
meson.override_dependency('tickgraph', public_dep)

if has_connectors
  pkgconfig.generate(
    name: 'tickgraph-connectors',
    description: 'CSV, JSON Lines and Parquet files for tickgraph',
    libraries: ['-L${libdir}', '-ltickgraph-connectors'],
    requires: 'tickgraph',
  )
  meson.override_dependency(
    'tickgraph-connectors',
    declare_dependency(link_with: connectors_library, dependencies: public_dep),
  )
endif

cmake_folder = get_option('libdir') / 'cmake' / 'tickgraph'
cmake_values = {
  'VERSION': meson.project_version(),
  'INCLUDE_FOLDER': import('fs').relative_to(
    get_option('prefix') / get_option('includedir'),
    get_option('prefix') / cmake_folder,
  ),
}
foreach file : ['tickgraph-config.cmake', 'tickgraph-config-version.cmake']
  configure_file(
    input: file + '.in',
    output: file,
    configuration: cmake_values,
    install_dir: cmake_folder,
  )
endforeach
