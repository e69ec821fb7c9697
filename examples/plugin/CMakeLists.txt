# Builds the plug-in against an installed Lissom. It needs the headers, and links to no library.
cmake_minimum_required(VERSION 3.22)
project(pspline C)

find_package(lissom 0.1 REQUIRED)

add_library(pspline MODULE pspline.c)
set_target_properties(pspline PROPERTIES PREFIX "")
target_include_directories(pspline PRIVATE
    $<TARGET_PROPERTY:lissom::shared,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(pspline PRIVATE m)
