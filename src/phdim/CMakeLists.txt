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
