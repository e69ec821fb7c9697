# Language levels, optimisation and warnings, for every target.

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release (-O3), RelWithDebInfo or Debug" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow)

# Loops vectorise, yet NaN and infinity keep their meaning and one build serves every processor.
add_compile_options(-fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=fast)

if(LISSOM_WERROR)
    add_compile_options(-Werror)
endif()

if(LISSOM_SANITIZE STREQUAL "thread")
    set(sanitizers -fsanitize=thread)
elseif(LISSOM_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
endif()
if(LISSOM_SANITIZE)
    add_compile_options(${sanitizers} -fno-omit-frame-pointer)
    add_link_options(${sanitizers})
endif()

if(LISSOM_FUZZ)
    # Tracing comparisons would make the numerical loops several times slower.
    add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp -Wno-pass-failed)
endif()
