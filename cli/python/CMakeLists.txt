# The module clustersim._engine. With links to the package's own files, build/python can be imported from.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED CONFIG)

pybind11_add_module(_engine NO_EXTRAS module.cpp policies.cpp python_call.cpp)
target_link_libraries(_engine PRIVATE clustersim_cli)
# It only hands values over, and takes twice as long to compile at -O2.
target_compile_options(_engine PRIVATE -O1)

set(package ${PROJECT_BINARY_DIR}/python/clustersim)
set_target_properties(_engine PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/analysis/python/clustersim/*)
list(FILTER sources EXCLUDE REGEX __pycache__)
foreach(source ${sources})
  cmake_path(GET source FILENAME name)
  if(NOT EXISTS ${package}/${name})
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
  endif()
endforeach()

# What setup.py puts in a wheel.
install(TARGETS _engine DESTINATION clustersim COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS clustersim DESTINATION scripts COMPONENT wheel EXCLUDE_FROM_ALL)
clustersim_install_licences(clustersim/licences COMPONENT wheel EXCLUDE_FROM_ALL)
