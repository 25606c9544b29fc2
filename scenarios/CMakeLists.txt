find_package(yaml-cpp REQUIRED)
find_package(pugixml REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_library(NETTLE_LIBRARY nettle REQUIRED)
find_path(NETTLE_INCLUDE_DIR nettle/sha2.h REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)
find_path(UNISTRING_INCLUDE_DIR uniconv.h REQUIRED)

clustersim_layer(scenarios clustersim_workloads)
target_include_directories(clustersim_scenarios SYSTEM PRIVATE ${NETTLE_INCLUDE_DIR} ${UNISTRING_INCLUDE_DIR}
                           ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(clustersim_scenarios PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml ${NETTLE_LIBRARY}
                      ${UNISTRING_LIBRARY} ZLIB::ZLIB)
if(TARGET yaml-cpp::yaml-cpp)
  set(yaml_library yaml-cpp::yaml-cpp)
else()
  set(yaml_library yaml-cpp)
endif()
target_link_libraries(clustersim_scenarios PRIVATE ${yaml_library})

# The catalog is parsed now and compiled in: each catalog/KIND/NAME.yaml becomes a row of a table.
add_executable(pack_catalog text/pack_catalog/main.cpp)
target_link_libraries(pack_catalog PRIVATE ${yaml_library})
file(GLOB entries CONFIGURE_DEPENDS catalog/*/*.yaml)
list(TRANSFORM entries REPLACE "^.*/([^/]+/[^/]+)\\.yaml$" "\\1" OUTPUT_VARIABLE names)
list(SORT names COMPARE NATURAL)
set(table ${CMAKE_CURRENT_BINARY_DIR}/catalog_rows.inc)
file(CONFIGURE OUTPUT catalog_names.txt CONTENT "${names}")
add_custom_command(
  OUTPUT ${table}
  COMMAND pack_catalog ${CMAKE_CURRENT_SOURCE_DIR}/catalog ${table} ${names}
  DEPENDS ${entries} pack_catalog ${CMAKE_CURRENT_BINARY_DIR}/catalog_names.txt
  VERBATIM)
target_sources(clustersim_scenarios PRIVATE ${table})
target_include_directories(clustersim_scenarios PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# So are these files, each as one string.
foreach(path importers/hugging_face_families.yaml catalog/accuracy/collectives.csv catalog/accuracy/serving.csv
        catalog/accuracy/training.csv)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  cmake_path(GET path STEM name)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"text(@text@)text\"\n" @ONLY)
endforeach()
target_compile_options(clustersim_scenarios PRIVATE -Wno-overlength-strings)
