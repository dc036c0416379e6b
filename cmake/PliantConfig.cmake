# find_package(Pliant) gives the target Pliant::pliant, which brings MPI's header and library along.

include(CMakeFindDependencyMacro)
enable_language(C) # FindMPI needs it, even in a project of C++ or Fortran
find_dependency(MPI COMPONENTS C)
include("${CMAKE_CURRENT_LIST_DIR}/PliantTargets.cmake")
