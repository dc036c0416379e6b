cmake_minimum_required(VERSION 3.18)
project(Pliant VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Solids, shells, cloth and rods with frictional contact")

option(PLIANT_NATIVE "Build for the CPU that builds, and not for several to choose from" ON)
option(PLIANT_WERROR "Treat compiler warnings in src/ as errors" OFF)
option(PLIANT_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(PLIANT_TESTS "Build the unit tests" ON)
# Not the first python3 on the PATH, which may not see the system's modules.
set(PLIANT_PYTHON /usr/bin/python3 CACHE STRING "The Python that runs pliant-post")
set(PLIANT_INSTALL_PYTHONDIR lib/python3/dist-packages CACHE STRING
    "Where the Python packages are installed, from the prefix")
option(CMAKE_INSTALL_RPATH_USE_LINK_PATH "What is installed finds the libraries it was built on" ON)
set(CMAKE_INSTALL_DOCDIR share/doc/pliant CACHE STRING "Where the manual is installed")
include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# First, since a pkg-config inside PETSC_DIR would not know the system's libraries.
find_package(PkgConfig REQUIRED)

# Libraries. PETSC_DIR, PETSC_ARCH and SLEPC_DIR come from -D or from the environment.
set(PETSC_DIR "$ENV{PETSC_DIR}" CACHE PATH "Where PETSc is, if not on pkg-config's path")
set(PETSC_ARCH "$ENV{PETSC_ARCH}" CACHE STRING "The build inside PETSC_DIR, if not installed")
set(SLEPC_DIR "$ENV{SLEPC_DIR}" CACHE PATH "Where SLEPc is, if not beside PETSc")
foreach(home IN LISTS PETSC_DIR SLEPC_DIR)
  list(PREPEND CMAKE_PREFIX_PATH "${home}/${PETSC_ARCH}" "${home}")
  set(ENV{PKG_CONFIG_PATH} "${home}/${PETSC_ARCH}/lib/pkgconfig:$ENV{PKG_CONFIG_PATH}")
endforeach()
find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
pkg_check_modules(PETSC REQUIRED IMPORTED_TARGET PETSc>=3.18)
pkg_check_modules(SLEPC REQUIRED IMPORTED_TARGET SLEPc>=3.18)
find_package(LAPACK REQUIRED)
pkg_check_modules(FYAML REQUIRED IMPORTED_TARGET libfyaml)
pkg_check_modules(VTU_CODECS REQUIRED IMPORTED_TARGET expat zlib liblz4 liblzma)
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 QUIET COMPONENTS C)
if(HDF5_FOUND AND HDF5_IS_PARALLEL)
  add_library(parallel_hdf5 INTERFACE IMPORTED)
  target_include_directories(parallel_hdf5 INTERFACE ${HDF5_C_INCLUDE_DIRS} ${HDF5_INCLUDE_DIRS})
  target_link_libraries(parallel_hdf5 INTERFACE ${HDF5_C_LIBRARIES})
else()
  # FindHDF5 misses Debian's when the build's path has a space, or a serial HDF5 comes first.
  if(NOT HDF5_ROOT)
    pkg_check_modules(DEBIAN_HDF5 QUIET IMPORTED_TARGET GLOBAL hdf5-mpi)
  endif()
  if(NOT TARGET PkgConfig::DEBIAN_HDF5)
    message(FATAL_ERROR "Found no HDF5 that is built with MPI: point HDF5_ROOT at one")
  endif()
  add_library(parallel_hdf5 ALIAS PkgConfig::DEBIAN_HDF5)
endif()
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
# The C library has iconv, but GNU's header hides it where conda or Spack put one beside PETSc's.
find_library(ICONV_LIBRARY iconv)

# Contraction into fused multiply-adds is the only liberty taken with floating point.
add_compile_options(-fno-math-errno -ffp-contract=fast -Wno-psabi)
if(PLIANT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
set(WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
             -Wformat=2 -Wno-missing-field-initializers $<$<BOOL:${PLIANT_WERROR}>:-Werror>)

file(GLOB_RECURSE LIBRARY_SOURCES CONFIGURE_DEPENDS src/*.c)
file(GLOB COMMAND_SOURCES CONFIGURE_DEPENDS src/cli/*.c)
file(GLOB CPU_SOURCES CONFIGURE_DEPENDS src/cli/cpu/*.c)
list(REMOVE_ITEM LIBRARY_SOURCES ${COMMAND_SOURCES} ${CPU_SOURCES})

# Any further arguments are flags that choose the instruction set, for all that links the library.
function(add_pliant program library)
  add_library(${library} STATIC ${LIBRARY_SOURCES})
  string(REGEX REPLACE "^lib" "" name ${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME ${name} POSITION_INDEPENDENT_CODE ON
                                              C_VISIBILITY_PRESET hidden)
  target_compile_options(${library} PRIVATE ${WARNINGS} PUBLIC ${ARGN})
  target_compile_definitions(${library} PUBLIC _GNU_SOURCE PLIANT_VERSION="${PROJECT_VERSION}")
  target_include_directories(${library} PUBLIC include src)
  target_include_directories(${library} SYSTEM PUBLIC ${METIS_INCLUDE_DIR})
  target_link_libraries(${library} PUBLIC PkgConfig::SLEPC PkgConfig::PETSC LAPACK::LAPACK
                                          PkgConfig::FYAML PkgConfig::VTU_CODECS resolv parallel_hdf5
                                          ${METIS_LIBRARY} MPI::MPI_C OpenMP::OpenMP_C
                                          Threads::Threads m)
  if(ICONV_LIBRARY)
    target_link_libraries(${library} PUBLIC ${ICONV_LIBRARY})
  endif()

  add_executable(${program} ${COMMAND_SOURCES})
  target_compile_options(${program} PRIVATE ${WARNINGS})
  target_link_libraries(${program} PRIVATE ${library})
  if(PLIANT_SANITIZE)
    target_sources(${program} PRIVATE tests/lsan_mpi.c)
  endif()
endfunction()

include(cmake/cpu.cmake)
include(cmake/library.cmake)
include(cmake/install.cmake)
include(cmake/package.cmake)

if(PLIANT_TESTS)
  enable_testing()
  file(GLOB UNIT_TESTS CONFIGURE_DEPENDS tests/unit/test_*.c)
  foreach(source ${UNIT_TESTS})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
    target_link_libraries(${name} PRIVATE libpliant)
    if(PLIANT_SANITIZE)
      target_sources(${name} PRIVATE tests/lsan_mpi.c)
    endif()
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
  target_sources(test_fuzz_cases PRIVATE tests/fuzz/targets.c)
  target_compile_definitions(test_fuzz_cases PRIVATE CASES="${PROJECT_SOURCE_DIR}/tests/fuzz")
  target_link_options(test_fuzz_cases PRIVATE LINKER:--wrap=read_file,--wrap=access)
  add_executable(ccd_queries tests/ccd_queries.c)
  target_link_libraries(ccd_queries PRIVATE libpliant)
  add_executable(empty_petsc EXCLUDE_FROM_ALL jobs/empty_petsc.c) # for clang-tidy to find its flags
  target_link_libraries(empty_petsc PRIVATE PkgConfig::PETSC MPI::MPI_C)
endif()
