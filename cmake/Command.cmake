# The lissom command, and its table reader as a library of its own for the tests.

pkg_check_modules(UCHARDET REQUIRED uchardet)
# These are opened when a PNG is asked for, so the build needs only their headers.
pkg_check_modules(PAINTING REQUIRED pangocairo expat libisal)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

# Sets `result` to the archive of each named library, or to its name where there is no archive.
# Loading the shared forms takes longer than fitting a thousand rows.
function(prefer_archives result)
    set(libraries "")
    foreach(name IN LISTS ARGN)
        find_library(${name}_ARCHIVE lib${name}.a HINTS ${search_folders})
        if(LISSOM_STATIC_COMMAND AND ${name}_ARCHIVE)
            list(APPEND libraries ${${name}_ARCHIVE})
        else()
            list(APPEND libraries ${name})
        endif()
    endforeach()
    set(${result} ${libraries} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE table_sources CONFIGURE_DEPENDS cli/table/*.c cli/table/*.cpp)
add_library(lissom_table STATIC ${table_sources})
target_include_directories(lissom_table PUBLIC cli include src)
target_include_directories(lissom_table SYSTEM PRIVATE
    ${CSV_INCLUDE_DIR} ${FAST_FLOAT_INCLUDE_DIR} ${UCHARDET_INCLUDE_DIRS})
prefer_archives(table_libraries csv z uchardet)
target_link_libraries(lissom_table PRIVATE ${table_libraries})

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.c cli/*.cpp)
list(REMOVE_ITEM command_sources ${table_sources})
add_executable(lissom ${command_sources})
target_include_directories(lissom SYSTEM PRIVATE ${PAINTING_INCLUDE_DIRS})
prefer_archives(command_libraries ${library_dependencies} ${fortran_runtime})
target_link_directories(lissom PRIVATE ${dependency_folders})
target_link_libraries(lissom PRIVATE
    lissom_objects lissom_table ${command_libraries} ${system_libraries} ${CMAKE_DL_LIBS})

if(LISSOM_STATIC_COMMAND)
    # The C library stays shared, so that the command can load iconv's modules and other code.
    target_link_options(lissom PRIVATE -static-libstdc++ -static-libgcc)

    # OpenBLAS brings 12,000 relocations. Packed, they cost little more than giving up ASLR would.
    include(CheckCSourceRuns)
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_REQUIRED_LINK_OPTIONS -pie LINKER:--fatal-warnings,-z,pack-relative-relocs)
    check_c_source_runs("int main(void) { return 0; }" PACKED_RELOCATIONS_WORK)
    if(PACKED_RELOCATIONS_WORK)
        target_link_options(lissom PRIVATE LINKER:-z,pack-relative-relocs)
    endif()
endif()
