cctz = compiler.find_library('cctz', has_headers: 'cctz/time_zone.h')
base_needs = [boost, cctz, fmt, json, threads, utf8proc]
base_library = static_library(
  'tickgraph-base',
  files(
    'errors.cpp',
    'json_text.cpp',
    'limits.cpp',
    'settings.cpp',
    'small_objects.cpp',
    'time.cpp',
    'time_zone.cpp',
    'trace.cpp',
    'trace_writer.cpp',
    'tracer.cpp',
    'utf8.cpp',
  ),
  include_directories: all_headers,
  dependencies: base_needs,
)
base = declare_dependency(
  link_with: base_library,
  include_directories: all_headers,
  dependencies: base_needs,
)
