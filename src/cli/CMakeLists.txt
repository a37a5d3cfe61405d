add_executable(phdim main.cpp audit_command.cpp measure_command.cpp study_commands.cpp)
target_link_libraries(phdim PRIVATE phdim::study phdim_headers CLI11::CLI11)
install(TARGETS phdim RUNTIME COMPONENT programs)
