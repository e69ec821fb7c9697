# The C tests: each tests/FOLDER/test_NAME.c is a cmocka program, and the folder's other C files
# are support code that all of them share.

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_custom_target(c_tests)

function(add_cmocka_folder folder)
    file(GLOB programs CONFIGURE_DEPENDS tests/${folder}/test_*.c)
    file(GLOB support CONFIGURE_DEPENDS tests/${folder}/*.c)
    list(REMOVE_ITEM support ${programs} "")

    set(libraries ${ARGN} lissom::static PkgConfig::CMOCKA)
    if(support)
        add_library(${folder}_support OBJECT ${support})
        target_include_directories(${folder}_support PRIVATE src)
        target_link_libraries(${folder}_support PRIVATE ${libraries})
        list(PREPEND libraries ${folder}_support)
    endif()

    foreach(program IN LISTS programs)
        cmake_path(GET program STEM name)
        add_executable(${folder}_${name} ${program})
        set_target_properties(${folder}_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
        target_include_directories(${folder}_${name} PRIVATE src)
        target_link_libraries(${folder}_${name} PRIVATE ${libraries})
        add_dependencies(c_tests ${folder}_${name})
        add_test(NAME ${folder}/${name} COMMAND ${folder}_${name})
    endforeach()
endfunction()

# Built here to meet the project's warnings; tests/install builds it as a user does.
add_executable(fit_curve examples/c/fit_curve.c)
target_link_libraries(fit_curve PRIVATE lissom::shared m)
add_library(pspline MODULE examples/plugin/pspline.c)
set_target_properties(pspline PROPERTIES PREFIX "")
target_include_directories(pspline PRIVATE include)
target_link_libraries(pspline PRIVATE m)

# Preloaded into the command, it fails a chosen allocation.
add_library(failing_malloc MODULE tests/faults/failing_malloc.c)
set_target_properties(failing_malloc PROPERTIES PREFIX "" C_VISIBILITY_PRESET default)

add_cmocka_folder(library)
target_link_options(library_test_out_of_memory PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=strdup)
if(LISSOM_COMMAND)
    add_cmocka_folder(table lissom_table)
endif()
