add_executable(post-with-agent EXCLUDE_FROM_ALL post_with_agent.c)
target_link_libraries(post-with-agent PRIVATE agent)

cmake_path(SET ucx NORMALIZE "${PROJECT_SOURCE_DIR}/../.tools/ucx-1.22")
if(EXISTS "${ucx}/lib/libuct.so")
  add_executable(post-with-ucx EXCLUDE_FROM_ALL post_with_ucx.c)
  target_include_directories(post-with-ucx SYSTEM PRIVATE "${ucx}/include")
  target_link_libraries(post-with-ucx PRIVATE "${ucx}/lib/libuct.so" "${ucx}/lib/libucs.so")
endif()
