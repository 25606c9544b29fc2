# Installs the public headers of `source_folder` in `header_folder`, and every header that they reach in its detail/.
# Includes are rewritten to start with clustersim/, so that none can clash with a user's own sim/ or topology/.
cmake_policy(VERSION 3.22)

set(include_line "#include \"([^\"]+)\"")
file(GLOB pending RELATIVE "${source_folder}" "${CMAKE_CURRENT_LIST_DIR}/clustersim/*.h")
set(public ${pending})
set(installed "")
while(pending)
  list(POP_FRONT pending header)
  list(APPEND installed ${header})
  cmake_path(GET header FILENAME name)
  cmake_path(GET header PARENT_PATH folder)
  set(destination "${header_folder}/detail/${folder}")
  if(header IN_LIST public)
    set(destination "${header_folder}")
  endif()

  # The copy sets the permissions and enters the file in the install manifest.
  file(INSTALL "${source_folder}/${header}" DESTINATION "${destination}")
  file(READ "${source_folder}/${header}" text)
  string(REGEX REPLACE "${include_line}" "#include <clustersim/detail/\\1>" rewritten "${text}")
  file(WRITE "$ENV{DESTDIR}${destination}/${name}" "${rewritten}")

  string(REGEX MATCHALL "${include_line}" included "${text}")
  list(TRANSFORM included REPLACE "${include_line}" "\\1")
  list(APPEND pending ${included})
  list(REMOVE_ITEM pending ${installed})
  list(REMOVE_DUPLICATES pending)
endwhile()
