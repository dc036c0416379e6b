"""A solid in FEniCSx 0.11: lumped mass, and Newmark with β = 1/4 and γ = 1/2. Run by mpiexec."""

import argparse
import time
from typing import Any

import dolfinx
import numpy as np
import solids
import ufl
from basix.ufl import element  # type: ignore[import]
from dolfinx import fem, la, mesh
from dolfinx.fem import petsc as fem_petsc
from mpi4py import MPI
from petsc4py import PETSc
from solids import Array, Job

WORLD = MPI.COMM_WORLD

NEWTON_TOLERANCE = 1e-6  # of a step's first residual
MOST_NEWTON_ITERATIONS = 50

KRYLOV_OPTIONS = "-ksp_type cg -ksp_norm_type unpreconditioned -ksp_max_it 5000"
PRECONDITIONERS = {
    "gamg": "-pc_type gamg -pc_gamg_threshold 0.02 -pc_use_amat "
    "-mg_levels_ksp_max_it 1 -mg_levels_pc_type pbjacobi",
    "mumps": "-pc_type cholesky -pc_factor_mat_solver_type mumps",
    "cholmod": "-pc_type redundant -redundant_pc_type cholesky "
    "-redundant_pc_factor_mat_solver_type cholmod",
    "schwarz": "-pc_type asm -pc_asm_type basic -pc_asm_overlap 2 -sub_pc_type cholesky "
    "-sub_pc_factor_mat_solver_type cholmod",
}
JIT_OPTIONS = {
    "cffi_extra_compile_args": ["-O3", "-march=native", "-ffast-math"],
    "cffi_libraries": ["m"],
}


def compile_forms(space: Any, displacement: Any, mu: float, lam: float) -> list[Any]:
    """Neo-Hookean force and tangent, in closed form, and the lumped mass."""
    test, trial = ufl.TestFunction(space), ufl.TrialFunction(space)
    deformation = ufl.Identity(3) + ufl.grad(displacement)
    inverse = ufl.inv(deformation)
    pressure = lam * ufl.ln(ufl.det(deformation)) - mu
    force = ufl.inner(mu * deformation + pressure * inverse.T, ufl.grad(test))
    spatial_trial, spatial_test = ufl.grad(trial) * inverse, ufl.grad(test) * inverse
    tangent = (
        mu * ufl.inner(ufl.grad(trial), ufl.grad(test))
        - pressure * ufl.inner(spatial_trial.T, spatial_test)
        + lam * ufl.tr(spatial_trial) * ufl.tr(spatial_test)
    )
    mass = solids.DENSITY * (test[0] + test[1] + test[2])
    dx = ufl.dx(metadata={"quadrature_degree": 1})
    return [fem.form(form * dx, jit_options=JIT_OPTIONS) for form in (force, tangent, mass)]


def make_mesh(job: Job) -> Any:
    if job.cells_along:
        corners = [(0, 0, 0), solids.BLOCK_SIZE]
        return mesh.create_box(WORLD, corners, job.cells, mesh.CellType.tetrahedron)
    with np.load(job.mesh) as file:
        share = slice(None if WORLD.rank == 0 else 0)
        points, tets = file["points"][share], file["tets"][share].astype(np.int64)
    domain = ufl.Mesh(element("Lagrange", "tetrahedron", 1, shape=(3,)))
    return mesh.create_mesh(WORLD, cells=tets, x=points, e=domain)


class Body:
    """The mesh and its forms. The arrays hold this rank's own nodes."""

    def __init__(self, job: Job) -> None:
        space = fem.functionspace(make_mesh(job), ("Lagrange", 1, (3,)))
        points = space.tabulate_dof_coordinates()
        clamped = job.solid.holds(points)
        self.clamp = fem.dirichletbc(np.zeros(3), np.flatnonzero(clamped).astype(np.int32), space)
        self.points: Array = points[: space.dofmap.index_map.size_local]
        self.free: Array = np.repeat(~clamped[: len(self.points)], 3).astype(float)

        self.displacement = fem.Function(space)
        self.u: Array = self.displacement.x.array[: self.points.size]
        self.force, self.tangent, mass = compile_forms(space, self.displacement, *job.lame)
        self.buffer = fem.assemble_vector(mass)
        self.mass = self.assemble(mass).copy()
        self.gravity: Array = np.tile(job.solid.gravity, len(self.points)) * self.free
        self.weight = self.mass * self.gravity

    def assemble(self, form: Any) -> Array:
        self.buffer.array[:] = 0
        fem.assemble_vector(self.buffer.array, form)
        self.buffer.scatter_reverse(la.InsertMode.add)
        owned: Array = self.buffer.array[: self.points.size]
        return owned

    def net_force(self) -> Array:
        self.displacement.x.scatter_forward()
        return self.weight - self.assemble(self.force)


def rigid_modes(points: Array) -> Any:
    shifts = [np.tile(axis, len(points)) for axis in np.eye(3)]
    turns = [np.cross(axis, points).ravel() for axis in np.eye(3)]
    basis = [PETSc.Vec().createWithArray(mode, bsize=3, comm=WORLD) for mode in shifts + turns]
    for count, vector in enumerate(basis):
        for earlier in basis[:count]:
            vector.axpy(-vector.dot(earlier), earlier)
        vector.normalize()
    return PETSc.NullSpace().create(vectors=basis)


class Newton:
    """Inexact Newton for net force = inertia (u − predicted), by preconditioned CG."""

    def __init__(self, body: Body, inertia: Array, tuning: argparse.Namespace) -> None:
        self.body, self.tuning = body, tuning
        self.jacobian = fem_petsc.create_matrix(body.tangent, kind="baij")
        self.jacobian.setOption(PETSc.Mat.Option.SPD, True)
        self.scalar_jacobian = PETSc.Mat()  # GAMG cannot be set up from blocks
        self.modes = rigid_modes(body.points)
        self.correction, self.residual = self.jacobian.createVecs()
        self.inertia = self.residual.duplicate()
        self.inertia.array[:] = inertia
        for options in KRYLOV_OPTIONS, PRECONDITIONERS[tuning.preconditioner], tuning.petsc:
            PETSc.Options().insertString(options)
        self.krylov = PETSc.KSP().create(WORLD)
        self.krylov.setFromOptions()
        self.iterations = self.krylov_iterations = 0

    def update_residual(self, predicted: Array) -> float:
        body = self.body
        imbalance = body.net_force() - self.inertia.array * (body.u - predicted)
        self.residual.array[:] = imbalance * body.free
        return float(self.residual.norm())

    def update_jacobian(self) -> None:
        self.jacobian.zeroEntries()
        fem_petsc.assemble_matrix(self.jacobian, self.body.tangent, bcs=[self.body.clamp])
        self.jacobian.assemble()
        self.jacobian.setDiagonal(self.inertia, PETSc.InsertMode.ADD_VALUES)

    def update_preconditioner(self) -> None:
        self.scalar_jacobian = self.jacobian.convert("aij", out=self.scalar_jacobian)
        self.scalar_jacobian.setOption(PETSc.Mat.Option.SPD, True)
        self.scalar_jacobian.setNearNullSpace(self.modes)
        self.krylov.getPC().setReusePreconditioner(False)
        self.krylov.setOperators(self.jacobian, self.scalar_jacobian)
        self.krylov.setUp()
        self.krylov.getPC().setReusePreconditioner(True)

    def correct(self, tolerance: float) -> None:
        self.krylov.setTolerances(rtol=tolerance)
        self.krylov.solve(self.residual, self.correction)
        if self.krylov.getConvergedReason() < 0:
            raise SystemExit(f"CG failed with reason {self.krylov.getConvergedReason()}")
        self.body.u += self.correction.array * self.body.free
        self.iterations += 1
        self.krylov_iterations += self.krylov.getIterationNumber()

    def solve(self, predicted: Array, renew_preconditioner: bool) -> None:
        first = norm = self.update_residual(predicted)
        goal, forcing = NEWTON_TOLERANCE * first, self.tuning.forcing
        for iteration in range(MOST_NEWTON_ITERATIONS):
            if norm <= goal:
                return
            renew = renew_preconditioner and iteration == 0
            if norm > self.tuning.jacobian_lag * first or renew:
                self.update_jacobian()
            if renew:
                self.update_preconditioner()
            self.correct(max(forcing, 0.5 * goal / norm))
            previous, norm = norm, self.update_residual(predicted)
            forcing = min(self.tuning.forcing, 0.9 * (norm / previous) ** 2)
        raise SystemExit("Newton did not converge")


def simulate(body: Body, newton: Newton, job: Job) -> None:
    dt = job.step
    velocity, acceleration = np.zeros_like(body.u), body.gravity
    for step in range(job.steps):
        predicted = body.u + dt * velocity + dt**2 / 4 * acceleration
        body.u += newton.tuning.coast * dt * velocity
        newton.solve(predicted, renew_preconditioner=step % newton.tuning.lag == 0)
        earlier, acceleration = acceleration, 4 / dt**2 * (body.u - predicted)
        velocity += dt / 2 * (earlier + acceleration)


def read_options() -> argparse.Namespace:
    """The defaults are the fastest that were found for the soft block."""
    parser = solids.job_parser(__doc__)
    add = parser.add_argument
    add("--preconditioner", choices=PRECONDITIONERS, default="gamg")
    add("--lag", type=int, default=3, help="steps for which a preconditioner is kept")
    add("--jacobian-lag", type=float, default=1e-2, help="kept below this share of the residual")
    add("--forcing", type=float, default=1e-2, help="the loosest tolerance of CG")
    add("--coast", type=float, default=1, help="the share of the velocity in a step's first guess")
    add("--petsc", default="", help="further options")
    return parser.parse_args()


def main() -> None:
    options = read_options()
    job = solids.job_of(options)
    body = Body(job)
    newton = Newton(body, 4 / job.step**2 * body.mass, options)
    WORLD.Barrier()
    start = time.perf_counter()
    simulate(body, newton, job)
    WORLD.Barrier()
    seconds = time.perf_counter() - start

    memory_mb = WORLD.allreduce(solids.peak_memory_mb())
    points, u = (np.vstack(WORLD.allgather(a.reshape(-1, 3))) for a in (body.points, body.u))
    if WORLD.rank == 0:
        counts = {"newton": newton.iterations, "krylov": newton.krylov_iterations}
        probes = job.solid.probed(points, u)
        solids.report(seconds, memory_mb, probes, version=dolfinx.__version__, **counts)


if __name__ == "__main__":
    main()
