# The command, and a manual page made from its help text.

set_target_properties(lissom PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS lissom)

find_program(HELP2MAN help2man)
if(HELP2MAN)
    add_custom_command(OUTPUT lissom.1 DEPENDS lissom VERBATIM
        COMMAND ${HELP2MAN} --no-info --name ${PROJECT_DESCRIPTION} --output lissom.1
                $<TARGET_FILE:lissom>)
    add_custom_target(manual ALL DEPENDS lissom.1)
    install(FILES ${PROJECT_BINARY_DIR}/lissom.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
else()
    message(STATUS "help2man is missing: there will be no manual page")
endif()
