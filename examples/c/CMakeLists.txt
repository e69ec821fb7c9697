# Builds the example against an installed Lissom, once for each kind of library.
cmake_minimum_required(VERSION 3.22)
project(fit_curve C)

find_package(lissom 0.1 REQUIRED)

add_executable(fit_curve fit_curve.c)
target_link_libraries(fit_curve PRIVATE lissom::shared m)

add_executable(fit_curve_static fit_curve.c)
target_link_libraries(fit_curve_static PRIVATE lissom::static m)
