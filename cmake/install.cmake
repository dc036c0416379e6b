# What `cmake --install` puts where. The parts find each other by relative paths, so a prefix may move.

include(CMakePackageConfigHelpers)
set(STAGE ${PROJECT_BINARY_DIR}/to-install)
set(DATA_DIR ${CMAKE_INSTALL_DATADIR}/pliant)
get_filename_component(FULL_PYTHONDIR ${PLIANT_INSTALL_PYTHONDIR} ABSOLUTE
                       BASE_DIR ${CMAKE_INSTALL_PREFIX})

# Programs

function(configure_post_launcher path packages)
  string(REPLACE "'" "'\\''" PYTHON "${PLIANT_PYTHON}")
  string(REPLACE "'" "'\\''" PACKAGES "${packages}")
  configure_file(postproc/pliant-post.in ${path} @ONLY)
endfunction()

configure_post_launcher(pliant-post python)
file(RELATIVE_PATH bin_to_python ${CMAKE_INSTALL_FULL_BINDIR} ${FULL_PYTHONDIR})
configure_post_launcher(${STAGE}/pliant-post ${bin_to_python})
install(TARGETS pliant)
install(PROGRAMS ${STAGE}/pliant-post TYPE BIN)
foreach(variant ${VARIANTS})
  if(TARGET pliant_${variant})
    install(TARGETS pliant_${variant} DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/pliant/${variant})
  endif()
endforeach()

# The library

target_include_directories(pliant_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(pliant_shared PROPERTIES EXPORT_NAME pliant)
install(TARGETS pliant_shared EXPORT PliantTargets)
install(FILES include/pliant.h TYPE INCLUDE)
foreach(variant ${VARIANTS})
  if(TARGET pliant_shared_${variant})
    get_target_property(folder pliant_shared_${variant} LIBRARY_OUTPUT_DIRECTORY)
    get_filename_component(level ${folder} NAME)
    install(TARGETS pliant_shared_${variant}
            LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/glibc-hwcaps/${level} NAMELINK_SKIP)
  endif()
endforeach()

set(CONFIG_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/Pliant)
write_basic_package_version_file(${STAGE}/PliantConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT PliantTargets NAMESPACE Pliant:: DESTINATION ${CONFIG_DIR})
install(FILES cmake/PliantConfig.cmake ${STAGE}/PliantConfigVersion.cmake DESTINATION ${CONFIG_DIR})

file(RELATIVE_PATH PC_TO_INCLUDE ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(PC_MPI_CFLAGS ${MPI_C_INCLUDE_DIRS})
set(PC_MPI_LIBS ${MPI_C_LIBRARIES})
if(NOT MPI_C_LIBRARIES) # as when the compiler is mpicc, which a caller's need not be
  find_path(MPICC_HEADERS mpi.h PATHS ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH)
  find_library(MPICC_LIBRARY mpi PATHS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH)
  if(MPICC_HEADERS AND MPICC_LIBRARY)
    set(PC_MPI_CFLAGS ${MPICC_HEADERS})
    set(PC_MPI_LIBS ${MPICC_LIBRARY})
  endif()
endif()
list(TRANSFORM PC_MPI_CFLAGS PREPEND -I)
list(APPEND PC_MPI_CFLAGS ${WITHOUT_MPI_CXX})
list(JOIN PC_MPI_CFLAGS " " PC_MPI_CFLAGS)
list(JOIN PC_MPI_LIBS " " PC_MPI_LIBS)
configure_file(cmake/pliant.pc.in ${STAGE}/pliant.pc @ONLY)
install(FILES ${STAGE}/pliant.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Python

file(RELATIVE_PATH bridge_to_lib ${FULL_PYTHONDIR}/pliant ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET pliant_bridge APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bridge_to_lib})
install(TARGETS pliant_bridge DESTINATION ${PLIANT_INSTALL_PYTHONDIR}/pliant)
install(DIRECTORY postproc/pliant postproc/pliant_post DESTINATION ${PLIANT_INSTALL_PYTHONDIR}
        PATTERN __pycache__ EXCLUDE PATTERN *.c EXCLUDE)

# Examples, which the program looks for in each folder above itself.

file(RELATIVE_PATH examples ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_DATADIR}/pliant/examples)
set_property(SOURCE src/cli/example_files.c
             PROPERTY COMPILE_DEFINITIONS PLIANT_EXAMPLES_DIR="${examples}")
get_filename_component(data_in_build ${PROJECT_BINARY_DIR}/${examples} DIRECTORY)
file(MAKE_DIRECTORY ${data_in_build})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/input ${data_in_build}/examples SYMBOLIC)
install(DIRECTORY input/ DESTINATION ${DATA_DIR}/examples USE_SOURCE_PERMISSIONS
        PATTERN *.out EXCLUDE PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE)

# Help

install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(PROGRAMS jobs/slurm.sh jobs/pbs.sh DESTINATION ${DATA_DIR}/jobs)
foreach(program pliant pliant-post)
  install(FILES cmake/completion/pliant.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
install(FILES cmake/completion/pliant.zsh RENAME _pliant
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

# The programs write these as they are installed, so a build needs neither to run them nor Python.
function(install_output_of name destination)
  list(JOIN ARGN "]==] [==[" command)
  install(CODE "
    file(REMOVE [==[${STAGE}/${name}]==])
    execute_process(COMMAND [==[${command}]==] OUTPUT_FILE [==[${STAGE}/${name}]==]
                    RESULT_VARIABLE failure)
    if(failure)
      file(REMOVE [==[${STAGE}/${name}]==])
      message(WARNING \"${name} is left out, since the program that writes it cannot run here\")
    endif()")
  install(FILES ${STAGE}/${name} DESTINATION ${destination} OPTIONAL)
endfunction()

install_output_of(scene.schema.json ${DATA_DIR} ${PROJECT_BINARY_DIR}/pliant schema)
foreach(program pliant pliant-post)
  install_output_of(${program}.1 ${CMAKE_INSTALL_MANDIR}/man1
                    ${PROJECT_SOURCE_DIR}/cmake/man/write_page.sh ${PROJECT_BINARY_DIR}/${program}
                    ${PROJECT_VERSION})
endforeach()
