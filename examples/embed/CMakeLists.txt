cmake_minimum_required(VERSION 3.16)
project(embed CXX)

find_package(tickgraph REQUIRED)
add_executable(embed main.cpp)
target_link_libraries(embed PRIVATE tickgraph::tickgraph)
