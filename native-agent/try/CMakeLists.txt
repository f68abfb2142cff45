# The trial job needs only libc at run time, and no header of UCX to build.
file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_executable(belfry-try ${sources} ../src/base/text.c ../src/base/wait.c ../src/device/memlock.c
                          ../src/protocol/process.c ../src/runs/job_steps.c)
target_include_directories(belfry-try PRIVATE . ../src)
target_compile_options(belfry-try PRIVATE ${BELFRY_WARNINGS})
target_link_libraries(belfry-try PRIVATE pthread ${CMAKE_DL_LIBS})
# UCX must find these, of rank/settings.c and rank/dirty_heap.c, in place of libc's.
file(CONFIGURE OUTPUT exports.list CONTENT "{ fopen; fopen64; posix_memalign; };\n")
target_link_options(belfry-try PRIVATE "LINKER:--dynamic-list=${CMAKE_CURRENT_BINARY_DIR}/exports.list")
# The agent looks in ../libexec, so a build tree is laid out as an installed one is.
set_target_properties(belfry-try PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
set_target_properties(belfry-agent PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS belfry-try DESTINATION libexec)
