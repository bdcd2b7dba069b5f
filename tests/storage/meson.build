suites += {
  'storage': {
    'sources': files(
      'array_column_test.cpp',
      'arrow_test.cpp',
      'print_test.cpp',
      'row_set_test.cpp',
      'sorting_test.cpp',
      'value_test.cpp',
    ),
    'dependencies': [storage],
  },
}
