operator_sources += files(
  'appender.cpp',
  'keyed_source.cpp',
  'lazy_source.cpp',
  'replay.cpp',
  'replay_order.cpp',
  'replay_times.cpp',
  'streams.cpp',
  'time_table.cpp',
)
