cmake_minimum_required(VERSION 3.22)
project(my_study LANGUAGES CXX)

find_package(clustersim REQUIRED)
add_executable(my_study main.cpp extensions.cpp)
target_link_libraries(my_study PRIVATE clustersim::clustersim)

# The rest only tests that headers named like clustersim's do not clash, before or after them on the include path.
add_library(own_headers INTERFACE)
target_include_directories(own_headers INTERFACE include)
target_link_libraries(my_study PRIVATE own_headers)

add_library(own_first OBJECT own_headers.cpp)
target_link_libraries(own_first PRIVATE own_headers clustersim::clustersim)
add_library(own_last OBJECT own_headers.cpp)
target_link_libraries(own_last PRIVATE clustersim::clustersim own_headers)
set_target_properties(own_last PROPERTIES NO_SYSTEM_FROM_IMPORTED ON) # a system folder would be searched last
