cmake_minimum_required(VERSION 3.22)

file(STRINGS include/lissom/lissom.h version_line REGEX "^#define LISSOM_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(lissom VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "Nonparametric regression with honest uncertainty")

option(LISSOM_COMMAND "Build the lissom command" ON)
option(LISSOM_STATIC_COMMAND "Link the command to archives where they exist, for a quick start" ON)
option(LISSOM_TESTS "Build the C tests" OFF)
option(LISSOM_WERROR "Treat warnings as errors" OFF)
option(LISSOM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Library.cmake)
if(LISSOM_COMMAND)
    include(cmake/Command.cmake)
endif()
if(LISSOM_TESTS)
    enable_testing()
    include(cmake/Tests.cmake)
endif()
