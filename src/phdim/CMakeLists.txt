# Each folder is a library that sees only its own headers and those of the folders it links.
function(phdim_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(phdim_${name} STATIC ${sources})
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
phdim_library(measure phdim::core hwy::hwy)
phdim_library(run phdim::io phdim::measure)
phdim_library(audit phdim::core hwy::hwy)
phdim_library(report phdim::io phdim::measure phdim::audit)
phdim_library(study phdim::run phdim::audit phdim::report)
target_link_libraries(phdim_study PRIVATE $<BUILD_INTERFACE:tomlplusplus::tomlplusplus>)

# The specs under studies/ go into the program, so that it runs them by name wherever it is.
file(GLOB_RECURSE specs CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/studies
  ${PROJECT_SOURCE_DIR}/studies/*.toml)
foreach(spec IN LISTS specs)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/studies/${spec})
  file(READ ${PROJECT_SOURCE_DIR}/studies/${spec} text)
  cmake_path(REMOVE_EXTENSION spec)
  string(APPEND spec_entries "{\"${spec}\", R\"spec(${text})spec\"},\n")
endforeach()
configure_file(study/bundled_specs.cpp.in bundled_specs.cpp @ONLY)
target_sources(phdim_study PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/bundled_specs.cpp)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(phdimConfigVersion.cmake COMPATIBILITY SameMinorVersion)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/phdim)
install(EXPORT phdim NAMESPACE phdim:: FILE phdimTargets.cmake
  DESTINATION ${package_folder} COMPONENT development)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/phdimConfig.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/phdimConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT development)
