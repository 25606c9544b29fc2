# What `cmake --install` and `cpack` deliver.
include(CMakePackageConfigHelpers)

add_executable(write_man_page main.cpp)
target_link_libraries(write_man_page PRIVATE clustersim_cli)
add_custom_command(OUTPUT clustersim.1 COMMAND write_man_page > clustersim.1 DEPENDS write_man_page)
add_custom_target(man_page ALL DEPENDS clustersim.1)

install(TARGETS clustersim)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clustersim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME clustersim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenarios/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/clustersim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

clustersim_install_licences(${CMAKE_INSTALL_DOCDIR}/licences)

foreach(layer sim topology workloads scenarios analysis cli)
  set_target_properties(clustersim_${layer} PROPERTIES EXPORT_NAME ${layer})
  install(TARGETS clustersim_${layer} EXPORT layers INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()

# The public headers, which the build tree includes by the same names.
target_include_directories(clustersim_cli INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_INCLUDEDIR BASE_DIRECTORY "\${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE includes)
install(CODE "set(source_folder \"${PROJECT_SOURCE_DIR}\")\nset(header_folder \"${includes}/clustersim\")")
install(SCRIPT install_headers.cmake)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clustersim)
install(EXPORT layers NAMESPACE clustersim:: FILE clustersim-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(clustersim-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES clustersim-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/clustersim-config-version.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The clustersim maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Discrete-event simulator of GPU clusters")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Simulates training, serving and queueing on a cluster that a YAML scenario describes.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libboost-dev, libfmt-dev, libhdf5-dev, libisal-dev, libpugixml-dev, libunistring-dev, libyaml-cpp-dev, nettle-dev, nlohmann-json3-dev, zlib1g-dev")
set(CPACK_STRIP_FILES ON)
include(CPack)
