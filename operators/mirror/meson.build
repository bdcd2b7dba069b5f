operator_sources += files(
  'channel.cpp',
  'mirror.cpp',
  'parcel.cpp',
)
