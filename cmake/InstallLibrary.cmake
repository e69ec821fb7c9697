# Headers, both libraries, the CMake package and the pkg-config file. All of them are relocatable.

include(CMakePackageConfigHelpers)

# Otherwise the built copy's search path gets an empty entry, which means the current folder.
set_target_properties(lissom_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

install(DIRECTORY include/lissom TYPE INCLUDE)
install(TARGETS lissom_static lissom_shared EXPORT lissom)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lissom)
install(EXPORT lissom NAMESPACE lissom:: FILE lissom-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(lissom-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lissom-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_pkgconfig
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(static_link_order ${library_dependencies} ${fortran_runtime} ${system_libraries})
list(JOIN static_link_order " -l" static_link_flags)
configure_file(cmake/lissom.pc.in lissom.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lissom.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
