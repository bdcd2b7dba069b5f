operator_sources += files(
  'windows.cpp',
)
