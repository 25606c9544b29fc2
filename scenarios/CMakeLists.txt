find_package(yaml-cpp REQUIRED)
find_package(pugixml REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(NETTLE_LIBRARY nettle REQUIRED)
find_path(NETTLE_INCLUDE_DIR nettle/sha2.h REQUIRED)
# ICU is linked statically where it can be, since loading it adds a tenth to a small run's time. Its data must be static
# too: static code with shared data makes the loader copy all 31 MB at every start.
find_library(ICU_I18N NAMES libicui18n.a icui18n REQUIRED)
find_library(ICU_COMMON NAMES libicuuc.a icuuc REQUIRED)
find_library(ICU_DATA NAMES libicudata.a icudata REQUIRED)
find_path(ICU_INCLUDE_DIR unicode/ucsdet.h REQUIRED)

clustersim_layer(scenarios clustersim_workloads)
target_include_directories(clustersim_scenarios SYSTEM PRIVATE ${NETTLE_INCLUDE_DIR} ${ICU_INCLUDE_DIR})
target_link_libraries(clustersim_scenarios PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml ${NETTLE_LIBRARY}
                      ${ICU_I18N} ${ICU_COMMON} ${ICU_DATA} ${CMAKE_DL_LIBS})
if(TARGET yaml-cpp::yaml-cpp)
  target_link_libraries(clustersim_scenarios PRIVATE yaml-cpp::yaml-cpp)
else()
  target_link_libraries(clustersim_scenarios PRIVATE yaml-cpp)
endif()

# The catalog is compiled in: each catalog/KIND/NAME.yaml becomes a row of a table.
file(GLOB entries CONFIGURE_DEPENDS catalog/*/*.yaml)
set(table ${CMAKE_CURRENT_BINARY_DIR}/catalog_rows.inc)
file(CONFIGURE OUTPUT catalog_names.txt CONTENT "${entries}")
add_custom_command(
  OUTPUT ${table}
  COMMAND ${CMAKE_COMMAND} -DCATALOG=${CMAKE_CURRENT_SOURCE_DIR}/catalog -DOUTPUT=${table} -P
          ${CMAKE_CURRENT_SOURCE_DIR}/embed_catalog.cmake
  DEPENDS ${entries} embed_catalog.cmake ${CMAKE_CURRENT_BINARY_DIR}/catalog_names.txt
  VERBATIM)
target_sources(clustersim_scenarios PRIVATE ${table})
target_include_directories(clustersim_scenarios PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
