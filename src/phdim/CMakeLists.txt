# Each folder is a library that sees only its own headers and those of the folders it links.
function(phdim_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(phdim_${name} STATIC ${sources})
  phdim_keep_kernels_apart(${sources})
  add_library(phdim::${name} ALIAS phdim_${name})
  set(visible ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${visible}/phdim)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${visible}/phdim/${name} SYMBOLIC)
  target_include_directories(phdim_${name} PUBLIC
    $<BUILD_INTERFACE:${visible}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(phdim_${name} PUBLIC cxx_std_20)
  target_link_libraries(phdim_${name} PUBLIC ${ARGN} PRIVATE $<BUILD_INTERFACE:phdim_headers>)
  set_target_properties(phdim_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS phdim_${name} EXPORT phdim ARCHIVE COMPONENT development)
  install(DIRECTORY ${name} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/phdim COMPONENT development
    FILES_MATCHING PATTERN *.hpp)
endfunction()

phdim_library(core fmt::fmt OpenMP::OpenMP_CXX)
phdim_library(io phdim::core nlohmann_json::nlohmann_json)
phdim_library(model phdim::core)
phdim_library(measure phdim::model hwy::hwy)
phdim_library(run phdim::io phdim::measure)
phdim_library(audit phdim::core hwy::hwy)
phdim_library(report phdim::io phdim::measure phdim::audit)
phdim_library(study phdim::run phdim::audit phdim::report)
target_link_libraries(phdim_study PRIVATE $<BUILD_INTERFACE:tomlplusplus::tomlplusplus>)

# Builds the text files under `folder` into a library, as a function that gives each by its name.
function(phdim_bundle library header function folder)
  cmake_parse_arguments(bundle WITHOUT_ENDINGS "" PATTERNS ${ARGN})
  set(folder ${PROJECT_SOURCE_DIR}/${folder})
  list(TRANSFORM bundle_PATTERNS PREPEND ${folder}/)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${folder} ${bundle_PATTERNS})
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
    file(READ ${folder}/${name} text)
    if(bundle_WITHOUT_ENDINGS)
      cmake_path(REMOVE_EXTENSION name)
    endif()
    string(APPEND entries "{\"${name}\", R\"bundled(${text})bundled\"},\n")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/bundled_files.cpp.in ${function}.cpp @ONLY)
  target_sources(${library} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()

# So the program runs the specs by name, and draws its reports, wherever it is.
phdim_bundle(phdim_study phdim/study/spec.hpp bundled_specs studies PATTERNS *.toml WITHOUT_ENDINGS)
phdim_bundle(phdim_report phdim/report/python_door.hpp report_sources python/phdim/_report
  PATTERNS *.py *.html *.css)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(phdimConfigVersion.cmake COMPATIBILITY SameMinorVersion)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/phdim)
install(EXPORT phdim NAMESPACE phdim:: FILE phdimTargets.cmake
  DESTINATION ${package_folder} COMPONENT development)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/phdimConfig.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/phdimConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT development)
