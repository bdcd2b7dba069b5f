operator_sources += files(
  'appender.cpp',
  'conform.cpp',
  'keyed_source.cpp',
  'replay.cpp',
  'replay_order.cpp',
  'replay_times.cpp',
  'static_sources.cpp',
  'stream_source.cpp',
  'time_table.cpp',
)
