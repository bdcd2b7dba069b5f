operator_sources += files(
  'as_of_joins.cpp',
)
