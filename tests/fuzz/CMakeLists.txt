# The parsers alone, under libFuzzer and the sanitizers. It needs Clang; jobs/fuzz builds it.
cmake_minimum_required(VERSION 3.18)
project(PliantFuzzer LANGUAGES C)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libfyaml expat zlib liblz4 liblzma)
link_libraries(PkgConfig::LIBRARIES)

get_filename_component(SRC ../../src ABSOLUTE)
include_directories(${SRC})
add_compile_definitions(_GNU_SOURCE PLIANT_VERSION="fuzzed" FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
add_compile_options(-gline-tables-only -fno-omit-frame-pointer -ffunction-sections -Wno-psabi)

file(GLOB_RECURSE PARSERS CONFIGURE_DEPENDS ${SRC}/mesh/formats/*.c ${SRC}/scene/*.c
                                            ${SRC}/base/expression*.c)
set(HELPERS base/buckets base/diagnostics base/scope base/spelling geometry/polygon mesh/curved
            mesh/edit mesh/mesh mesh/topology)
list(TRANSFORM HELPERS REPLACE "(.+)" "${SRC}/\\1.c")
add_executable(fuzzer fuzzer.c targets.c ${PARSERS} ${HELPERS})
set(SANITIZE -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(fuzzer PRIVATE -O1 ${SANITIZE})
target_link_options(fuzzer PRIVATE ${SANITIZE} LINKER:--wrap=read_file,--wrap=access,--gc-sections)

# What the parsers' tables point to, such as kernels, and never runs: it only has to link.
file(GLOB REST CONFIGURE_DEPENDS ${SRC}/base/*.c ${SRC}/geometry/*.c ${SRC}/mesh/*.c)
file(GLOB_RECURSE MATERIALS CONFIGURE_DEPENDS ${SRC}/physics/*.c)
list(REMOVE_ITEM REST ${PARSERS} ${HELPERS} ${SRC}/base/loop.c)
add_library(rest STATIC ${REST} ${MATERIALS})
target_link_libraries(fuzzer PRIVATE rest resolv m)
