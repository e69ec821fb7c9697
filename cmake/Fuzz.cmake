# The fuzzers of tests/fuzz. Without LISSOM_FUZZ they are only compiled, to meet the warnings.

foreach(name table model)
    if(LISSOM_FUZZ)
        add_executable(fuzz_${name} tests/fuzz/${name}.c)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz_${name} OBJECT tests/fuzz/${name}.c)
    endif()
    target_link_libraries(fuzz_${name} PRIVATE lissom_table lissom::static)
endforeach()
