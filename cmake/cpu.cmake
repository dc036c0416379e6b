# Makes the targets `pliant` and `libpliant`, for one CPU or for several.

include(CheckCCompilerFlag)
include(CheckSymbolExists)
check_c_compiler_flag(-march=native HAS_MARCH_NATIVE)
check_symbol_exists(__x86_64__ "" IS_X86_64)

# What each program of a portable build needs, in the names of src/cli/cpu/features.h. They are
# spelt out, since compilers know -march=x86-64-v3 only from GCC 11 on.
set(VARIANTS avx512 avx2 sse2)
set(FEATURES_sse2 "")
set(FEATURES_avx2 popcnt avx2 fma bmi bmi2)
set(FEATURES_avx512 ${FEATURES_avx2} avx512f avx512vl avx512dq avx512bw avx512cd)

# For code that runs before anything is known of the CPU.
function(compile_for_any_cpu target)
  target_compile_options(${target} PRIVATE ${WARNINGS} -march=x86-64 -mno-sse3 -fno-lto)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_include_directories(${target} PRIVATE src ${PROJECT_BINARY_DIR})
endfunction()

function(add_guarded_pliant program library)
  add_pliant(${program} ${library} ${ARGN})
  if(IS_X86_64)
    target_sources(${program} PRIVATE src/cli/cpu/needs.c $<TARGET_OBJECTS:cpu_guard>)
  endif()
endfunction()

function(add_chooser name)
  set(table "")
  foreach(variant ${VARIANTS})
    list(TRANSFORM FEATURES_${variant} REPLACE "(.+)" "\"\\1\", " OUTPUT_VARIABLE quoted)
    string(APPEND table "{\"${variant}\", {" ${quoted} "NULL}},\n")
  endforeach()
  file(CONFIGURE OUTPUT cpu_variants.inc CONTENT "${table}")
  add_executable(${name} ${ARGN} src/cli/cpu/chooser.c)
  compile_for_any_cpu(${name})
  file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/pliant)
  target_compile_definitions(${name} PRIVATE INSTALLED_VARIANTS="${installed}")
endfunction()

if(IS_X86_64)
  add_library(cpu_guard OBJECT src/cli/cpu/guard.c)
  compile_for_any_cpu(cpu_guard)
endif()

string(TOUPPER ${CMAKE_BUILD_TYPE} build_type)
if(PLIANT_NATIVE OR NOT IS_X86_64
   OR "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" MATCHES "-march=")
  add_guarded_pliant(pliant libpliant
                     $<$<AND:$<BOOL:${PLIANT_NATIVE}>,$<BOOL:${HAS_MARCH_NATIVE}>>:-march=native>)
  if(IS_X86_64)
    add_chooser(cpu_chooser EXCLUDE_FROM_ALL) # for clang-tidy to find its flags
  endif()
  return()
endif()

add_chooser(pliant)
foreach(variant ${VARIANTS})
  list(TRANSFORM FEATURES_${variant} PREPEND -m OUTPUT_VARIABLE flags)
  if(variant STREQUAL avx512)
    # The kernels have four lanes, and wider loops elsewhere would lower some CPUs' clocks.
    list(APPEND flags -mprefer-vector-width=256)
  endif()
  add_guarded_pliant(pliant_${variant} libpliant_${variant} ${flags})
  set_target_properties(pliant_${variant} PROPERTIES OUTPUT_NAME pliant
                                                     RUNTIME_OUTPUT_DIRECTORY libexec/${variant})
  add_dependencies(pliant pliant_${variant})
endforeach()
set_target_properties(libpliant_sse2 PROPERTIES OUTPUT_NAME pliant)
add_library(libpliant ALIAS libpliant_sse2)
