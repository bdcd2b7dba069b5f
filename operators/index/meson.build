operator_sources += files(
  'index_offer.cpp',
  'index_table.cpp',
  'key_index.cpp',
)
