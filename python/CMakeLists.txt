find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  bindings/module.cpp bindings/measure.cpp bindings/model.cpp bindings/audit.cpp
  bindings/study.cpp)
target_link_libraries(_core PRIVATE phdim::study phdim_headers)
install(TARGETS _core LIBRARY DESTINATION phdim COMPONENT python)

# With PYTHONPATH set to this folder of the build tree, `import phdim` works without installing.
set(package ${CMAKE_CURRENT_BINARY_DIR}/phdim)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/phdim phdim/*.py)
foreach(module IN LISTS modules ITEMS _model _report)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/phdim/${module} ${package}/${module} SYMBOLIC)
endforeach()
