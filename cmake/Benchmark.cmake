# The program through which `make bench` times the C call.

add_executable(time_call EXCLUDE_FROM_ALL bench/time_call.c)
target_link_libraries(time_call PRIVATE lissom::shared)
