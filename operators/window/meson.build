operator_sources += files(
  'bounds.cpp',
  'checkpoints.cpp',
  'cumulative.cpp',
  'functions.cpp',
  'inputs.cpp',
  'kernel.cpp',
  'output.cpp',
  'pass.cpp',
  'rolling.cpp',
  'stretches.cpp',
  'update_by.cpp',
  'wave.cpp',
)
