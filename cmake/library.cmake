# Makes the shared library, and build/python/, from which both Python packages can be imported.

# In C++, mpi.h would otherwise bring MPI's old C++ bindings, which need a library of their own.
set(WITHOUT_MPI_CXX -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)

# Of the same objects as `library`. It exports what include/pliant.h declares, and nothing else.
function(add_shared_pliant target library folder)
  add_library(${target} SHARED $<TARGET_OBJECTS:${library}>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME pliant VERSION ${PROJECT_VERSION}
                                             SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_definitions(${target} INTERFACE ${WITHOUT_MPI_CXX})
  get_target_property(dependencies ${library} LINK_LIBRARIES)
  target_link_libraries(${target} PUBLIC MPI::MPI_C PRIVATE ${dependencies})
  add_dependencies(pliant ${target})
endfunction()

if(TARGET libpliant_sse2)
  # From version 2.33 on, glibc's loader takes the best of these that the CPU can run.
  add_shared_pliant(pliant_shared libpliant_sse2 lib)
  add_shared_pliant(pliant_shared_avx2 libpliant_avx2 lib/glibc-hwcaps/x86-64-v3)
  add_shared_pliant(pliant_shared_avx512 libpliant_avx512 lib/glibc-hwcaps/x86-64-v4)
else()
  add_shared_pliant(pliant_shared libpliant lib)
endif()

add_library(pliant_bridge MODULE postproc/pliant/bridge.c)
set_target_properties(pliant_bridge PROPERTIES PREFIX "" OUTPUT_NAME _bridge
                                               LIBRARY_OUTPUT_DIRECTORY python/pliant)
target_compile_options(pliant_bridge PRIVATE ${WARNINGS} -Wno-missing-prototypes)
target_compile_definitions(pliant_bridge PRIVATE _GNU_SOURCE)
target_link_libraries(pliant_bridge PRIVATE pliant_shared)
add_dependencies(pliant pliant_bridge)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/pliant)
file(GLOB PYTHON_MODULES CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/postproc
     postproc/pliant/*.py)
foreach(name ${PYTHON_MODULES} pliant_post)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/postproc/${name} ${PROJECT_BINARY_DIR}/python/${name}
       SYMBOLIC)
endforeach()

if(PLIANT_TESTS)
  add_executable(library_host tests/library/host.c)
  target_include_directories(library_host PRIVATE src)
  target_compile_definitions(library_host PRIVATE _GNU_SOURCE)
  target_link_libraries(library_host PRIVATE PkgConfig::PETSC parallel_hdf5)
  add_executable(raft input/coupling/raft.c)
  foreach(program library_host raft)
    target_link_libraries(${program} PRIVATE pliant_shared m)
    if(PLIANT_SANITIZE)
      target_sources(${program} PRIVATE tests/lsan_mpi.c)
    endif()
  endforeach()
endif()
