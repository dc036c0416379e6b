"""The recipe for Spack 1.0 or newer. Not tried: Spack has never read it."""

from pathlib import Path

from spack.package import depends_on, extends, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Pliant(CMakePackage):  # type: ignore[misc]
    """Solids, shells, cloth and rods with frictional contact, on MPI ranks and OpenMP threads."""

    # The clone that this file is in.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-2-Clause")

    version("main", branch="main")

    variant("render", default=False, description="Pictures and videos, by ParaView and ffmpeg")

    depends_on("c", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("mpi")
    depends_on("petsc@3.18: +mpi +double ~complex")
    depends_on("slepc@3.18:")
    depends_on("hdf5@1.10: +mpi")
    depends_on("metis@5: ~int64")
    depends_on("lapack")
    depends_on("libfyaml@0.7.12:")
    depends_on("expat")
    depends_on("zlib-api")
    depends_on("lz4")
    depends_on("xz")

    # The man page of pliant-post is made from its help, which needs its modules.
    extends("python")
    depends_on("python@3.11:", type=("build", "run"))
    depends_on("py-numpy", type=("build", "run"))
    depends_on("py-matplotlib@3.6:", type=("build", "run"))
    depends_on("py-pyyaml", type=("build", "run"))
    depends_on("py-h5py@3.5:", type=("build", "run"))
    depends_on("pil", type=("build", "run"))
    depends_on("paraview +python", type="run", when="+render")
    depends_on("ffmpeg +libx264", type="run", when="+render")

    def cmake_args(self) -> list[str]:
        python = self.spec["python"]
        return [
            # Spack's compiler chooses the CPU, which need not be the one that builds.
            self.define("PLIANT_NATIVE", False),
            self.define("PLIANT_TESTS", False),
            self.define("PETSC_DIR", self.spec["petsc"].prefix),
            self.define("SLEPC_DIR", self.spec["slepc"].prefix),
            self.define("HDF5_ROOT", self.spec["hdf5"].prefix),
            self.define("PLIANT_PYTHON", python.command.path),
            self.define("PLIANT_INSTALL_PYTHONDIR", python.package.platlib),
        ]
