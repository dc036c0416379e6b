"""Pliant in Python: Simulation steps a scene, and load() reads a folder of results.

docs/python.md describes both. MPI and PETSc start only when they are first needed.
"""

from pliant.errors import BadInput, Error, SolveFailed, Stopped, SystemFault
from pliant.library import initialize, version
from pliant.results import Results, StoredBody, load
from pliant.simulation import Body, Shape, Simulation, modes

__all__ = [
    "BadInput",
    "Body",
    "Error",
    "Results",
    "Shape",
    "Simulation",
    "SolveFailed",
    "Stopped",
    "StoredBody",
    "SystemFault",
    "initialize",
    "load",
    "modes",
    "version",
]
