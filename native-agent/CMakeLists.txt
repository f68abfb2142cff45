# Run through ./build, which keeps one build tree for each purpose.
cmake_minimum_required(VERSION 3.20)

set(root_pom "${CMAKE_CURRENT_SOURCE_DIR}/../pom.xml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${root_pom}")
file(READ "${root_pom}" pom)
if(NOT pom MATCHES "</parent>[^<]*(<[a-zA-Z]+Id>[^<]*</[a-zA-Z]+Id>[^<]*)+<version>([^<]+)</version>")
  message(FATAL_ERROR "${root_pom} has no version after its groupId and artifactId.")
endif()
set(BELFRY_VERSION "${CMAKE_MATCH_2}")

project(belfry-agent LANGUAGES C)

option(BUILD_TESTING "Build the tests" OFF)
set(BELFRY_SANITIZERS "" CACHE STRING "What to pass to -fsanitize, if anything")
set(BELFRY_GLIBC "" CACHE PATH "An old glibc to build against, if any")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_MESSAGE NEVER)
# Assertions stay on in every build.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -fstack-protector-strong)
add_link_options(-pie LINKER:-z,relro,-z,now)
if(BELFRY_SANITIZERS)
  add_compile_options(-fsanitize=${BELFRY_SANITIZERS} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BELFRY_SANITIZERS})
endif()
if(BELFRY_GLIBC)
  include(cmake/enterprise-linux.cmake)
endif()
if(BUILD_TESTING)
  enable_testing()
endif()

set(BELFRY_WARNINGS -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(BUILD_TESTING)
  list(APPEND BELFRY_WARNINGS -Werror)
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*/*.c src/command_line.c)
add_library(agent STATIC ${sources})
target_include_directories(agent PUBLIC src)
target_compile_definitions(agent PUBLIC BELFRY_VERSION="${BELFRY_VERSION}")
target_compile_options(agent PUBLIC ${BELFRY_WARNINGS})
target_link_libraries(agent PUBLIC mlx5 ibverbs jansson pthread ${CMAKE_DL_LIBS})

add_executable(belfry-agent src/main.c)
target_link_libraries(belfry-agent PRIVATE agent)
# In a job's image, which may have no Jansson, belfry-copy-agent puts one there.
set_target_properties(belfry-agent PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS belfry-agent DESTINATION bin)

add_subdirectory(try)
add_subdirectory(softnic)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(bench)
  add_subdirectory(fuzz)
endif()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
