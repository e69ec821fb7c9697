# The library: one set of objects, packed as lissom::static and lissom::shared.

find_package(PkgConfig REQUIRED)
pkg_check_modules(OPENBLAS REQUIRED openblas)
pkg_check_modules(GSL REQUIRED gsl)
pkg_check_modules(JANSSON REQUIRED jansson>=2.14)
pkg_check_modules(ZLIB REQUIRED zlib)

set(dependency_folders ${OPENBLAS_LIBRARY_DIRS} ${GSL_LIBRARY_DIRS} ${JANSSON_LIBRARY_DIRS}
    ${ZLIB_LIBRARY_DIRS})
set(search_folders ${dependency_folders} ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})

# Sets `result` to those of the named libraries that this platform has.
function(keep_present result)
    set(present "")
    foreach(name IN LISTS ARGN)
        find_library(${name}_LIBRARY ${name} HINTS ${search_folders})
        if(${name}_LIBRARY)
            list(APPEND present ${name})
        endif()
    endforeach()
    set(${result} ${present} PARENT_SCOPE)
endfunction()

# GSL's own CBLAS is left out: ahead of OpenBLAS it makes dgemm seven times slower.
set(library_dependencies gsl openblas jansson z)
keep_present(system_libraries mvec m pthread dl)

# What the archive of OpenBLAS needs in turn.
keep_present(fortran_runtime gfortran quadmath)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
add_library(lissom_objects OBJECT ${library_sources})
target_include_directories(lissom_objects PUBLIC include src)
target_include_directories(lissom_objects SYSTEM PUBLIC
    ${OPENBLAS_INCLUDE_DIRS} ${GSL_INCLUDE_DIRS} ${JANSSON_INCLUDE_DIRS} ${ZLIB_INCLUDE_DIRS})

add_library(lissom_static STATIC $<TARGET_OBJECTS:lissom_objects>)
add_library(lissom_shared SHARED $<TARGET_OBJECTS:lissom_objects>)
foreach(kind static shared)
    add_library(lissom::${kind} ALIAS lissom_${kind})
    set_target_properties(lissom_${kind} PROPERTIES OUTPUT_NAME lissom EXPORT_NAME ${kind})
    target_include_directories(lissom_${kind} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(lissom_${kind} PRIVATE ${library_dependencies} ${system_libraries})
endforeach()

target_link_directories(lissom_static INTERFACE ${dependency_folders})
target_link_directories(lissom_shared PRIVATE ${dependency_folders})
target_link_options(lissom_shared PRIVATE LINKER:--no-undefined)
set_target_properties(lissom_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
