# The Debian package, which jobs/package makes with CPack.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME pliant)
set(CPACK_PACKAGE_CONTACT "The Pliant contributors")
set(CPACK_PACKAGE_DESCRIPTION
    "Pliant simulates things that bend, in implicit, static or explicit steps, on
MPI ranks and OpenMP threads, and writes HDF5 that ParaView opens. This package
has the programs pliant and pliant-post, the C library with its header, the
Python module, examples and the manual.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/debian/conform.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin "python3 (>= 3.11)" python3-numpy
       python3-matplotlib python3-yaml python3-h5py python3-pil)
# Pictures and videos. As dependencies they would bar whoever has python3-vtk9 from installing.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS libopenblas0 paraview python3-paraview xvfb xauth
       libgl1-mesa-dri ffmpeg)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS libopenmpi-dev python3-mpi4py bash-completion)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm shlibs triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/cmake/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
