project('embed', 'cpp', default_options: ['cpp_std=c++20'])

executable('embed', 'main.cpp', dependencies: dependency('tickgraph'))
