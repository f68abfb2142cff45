# The suites run the agent of this build tree, which has sanitizers, and in places the shipped one.
set(shipped "${PROJECT_SOURCE_DIR}/target/stage")

add_library(test-support STATIC support/client.c support/launch.c support/testing.c)
target_include_directories(test-support PUBLIC .)
target_link_libraries(test-support PUBLIC agent cmocka)
target_compile_definitions(
  test-support PRIVATE SHIPPED_TREE="${shipped}" SANITIZED_AGENT="$<TARGET_FILE:belfry-agent>"
                       SANITIZED_LAUNCHER="$<TARGET_FILE:belfry-simulate>")

file(GLOB programs CONFIGURE_DEPENDS unit/*_test.c suite/*_test.c)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM program)
  string(REGEX REPLACE "_test$" "" name "${program}")
  add_executable(agent-${program} "${source}")
  target_link_libraries(agent-${program} PRIVATE test-support)
  if(name STREQUAL "umr")
    add_test(NAME agent.umr COMMAND belfry-simulate -- $<TARGET_FILE:agent-umr_test>)
  elseif(name STREQUAL "odd_card")
    add_test(NAME agent.odd_card
             COMMAND belfry-simulate --devices 2 --without masked-atomics --fault
                     lost-doorbell@mlx5_1 -- $<TARGET_FILE:agent-odd_card_test>)
  else()
    add_test(NAME agent.${name} COMMAND agent-${program})
  endif()
  set_tests_properties(agent.${name} PROPERTIES TIMEOUT 600)
endforeach()
if(TARGET shapes-with-ucx)
  add_dependencies(agent-ucx_test shapes-with-ucx)
elseif(NOT "$ENV{CI}" STREQUAL "true")
  set_tests_properties(agent.ucx PROPERTIES DISABLED TRUE)
endif()
target_compile_definitions(agent-ucx_test
                           PRIVATE SHAPES_WITH_UCX="${PROJECT_BINARY_DIR}/bench/shapes-with-ucx")

# This is preloaded into the shipped programs, which have no sanitizer's runtime.
add_library(slow-driver MODULE support/slow_driver.c)
target_compile_options(slow-driver PRIVATE -fno-sanitize=all -fvisibility=default)
target_link_options(slow-driver PRIVATE -fno-sanitize=all)
target_link_libraries(slow-driver PRIVATE ${CMAKE_DL_LIBS})

# The trial job's suites run under Debian's UCX, and under this one.
cmake_path(SET new_ucx NORMALIZE "${PROJECT_SOURCE_DIR}/../.tools/ucx-1.22")
foreach(name try job meeting)
  add_dependencies(agent-${name}_test belfry-try slow-driver)
  target_compile_definitions(
    agent-${name}_test
    PRIVATE NEW_UCX="${new_ucx}" SHIPPED_TREE="${shipped}" TESTS="${CMAKE_CURRENT_SOURCE_DIR}"
            SANITIZED_TRY="$<TARGET_FILE:belfry-try>" SLOW_DRIVER="$<TARGET_FILE:slow-driver>")
  if(NOT EXISTS "${new_ucx}" AND NOT "$ENV{CI}" STREQUAL "true")
    set_tests_properties(agent.${name} PROPERTIES DISABLED TRUE)
  endif()
endforeach()
target_sources(agent-roster_test PRIVATE ../try/meeting/roster.c)
target_include_directories(agent-roster_test PRIVATE ../try)

set_tests_properties(agent.probe agent.fault agent.info agent.server agent.atomics agent.all_to_all
                     agent.measuring agent.devx PROPERTIES LABELS hardware)

set(check_barriers "${CMAKE_CURRENT_SOURCE_DIR}/check-barriers")
add_test(NAME agent.barriers COMMAND "${check_barriers}" objdump "${shipped}/bin/belfry-agent")
if(BELFRY_AARCH64_TREE)
  add_test(NAME agent.barriers_aarch64 COMMAND "${check_barriers}" aarch64-linux-gnu-objdump
                                               "${BELFRY_AARCH64_TREE}/bin/belfry-agent")
elseif(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set_tests_properties(agent.aarch64 PROPERTIES DISABLED TRUE)
endif()
