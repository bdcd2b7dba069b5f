wanted = get_option('connectors')
arrow = [dependency('arrow', required: false, include_type: 'system', method: 'pkg-config')]
arrow += dependency('parquet', required: false, include_type: 'system', method: 'pkg-config')
arrow_rpath = ''

if not (arrow[0].found() and arrow[1].found())
  # Apache's pyarrow wheel has the C++ headers and libraries, under versioned names only.
  python = find_program(get_option('python'), required: wanted)
  wheel = python.found() ? run_command(python, files('find_arrow.py'), check: false) : false
  if not wanted.require(
    python.found() and wheel.returncode() == 0,
    error_message: 'install Arrow and Parquet for pkg-config, or name a Python with pyarrow in -Dpython',
  ).allowed()
    subdir_done()
  endif
  found = wheel.stdout().splitlines()
  arrow_rpath = found[1]
  # An installation must not depend on the environment that it was built in.
  install_data(found[2], found[3], install_dir: get_option('libdir') / 'tickgraph')
  arrow = declare_dependency(
    compile_args: ['-isystem' + found[0]],
    link_args: [found[2], found[3]],
  )
endif

# Boost.JSON's parser is in its headers, and this adds only its error codes.
boost_json = declare_dependency(
  link_with: static_library(
    'boost-json',
    'json/boost_json.cpp',
    dependencies: boost,
    gnu_symbol_visibility: 'hidden',
    override_options: ['optimization=0'],
  ),
)

connectors_library = shared_library(
  'tickgraph-connectors',
  files(
    'arrow_bridge.cpp',
    'column_names.cpp',
    'csv/arrays.cpp',
    'csv/columns.cpp',
    'csv/converter.cpp',
    'csv/layout.cpp',
    'csv/quotes.cpp',
    'csv/rows.cpp',
    'csv/sample.cpp',
    'csv/scan.cpp',
    'csv/source.cpp',
    'csv/spellings.cpp',
    'csv/survey.cpp',
    'csv/text.cpp',
    'csv/writer.cpp',
    'file_identity.cpp',
    'formats.cpp',
    'json/decoder.cpp',
    'json/objects.cpp',
    'json/source.cpp',
    'json/writer.cpp',
    'parquet/array_decoder.cpp',
    'parquet/decoders.cpp',
    'parquet/file.cpp',
    'parquet/metadata.cpp',
    'parquet/number_decoder.cpp',
    'parquet/partitions.cpp',
    'parquet/shared_strings.cpp',
    'parquet/source.cpp',
    'parquet/text_decoder.cpp',
    'parquet/writer.cpp',
    'staged_file.cpp',
    'stream/csv_decoder.cpp',
    'stream/tap.cpp',
    'stream/text_stream.cpp',
  ),
  include_directories: all_headers,
  dependencies: [tickgraph_dep, arrow, boost_json, dependency('iconv')],
  version: meson.project_version(),
  build_rpath: arrow_rpath,
  install_rpath: '$ORIGIN:$ORIGIN/tickgraph',
  install: true,
)
tickgraph_connectors_dep = declare_dependency(
  link_with: connectors_library,
  dependencies: tickgraph_dep,
)
