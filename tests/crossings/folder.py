"""A folder of results, as one mesh of all its bodies and obstacles."""

from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import yaml
from scipy.sparse import coo_matrix, csgraph

from .arrays import Array, edges_of
from .attachments import Attachments
from .colliders import Collider, is_true, read_collider
from .shapes import shape_of
from .strands import Arcs
from .values import numbers


def components(links: Array, count: int) -> Array:
    """For each vertex, a number that it shares with all that links join it to."""
    graph = coo_matrix((np.ones(len(links)), tuple(links.T)), (count, count))
    return np.asarray(csgraph.connected_components(graph, directed=False)[1])


def held_directions(constraint: dict[str, Any]) -> Array:
    """Σ d dᵀ over the directions d that it holds."""
    directions = np.eye(3)
    if "symmetry" in constraint:
        directions = numbers([constraint["symmetry"]])
    elif "directions" in constraint:
        directions = numbers(constraint["directions"])
    elif isinstance(constraint.get("displacement"), list):
        directions = directions[[entry != "free" for entry in constraint["displacement"]]]
    return np.asarray(directions.T @ directions)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        # As text, since YAML 1.1 would take a body called `no` for a truth value.
        self.scene = yaml.load((path / "scene.yaml").read_bytes(), yaml.BaseLoader)
        self.frames = sorted((path / "frames").glob("[0-9]*[0-9].h5"))
        if not self.frames:
            raise ValueError("there are no frames")
        self.colliders: list[Collider] = []
        with h5py.File(path / "mesh.h5") as file:
            for name, keys in {**self.scene["bodies"], **self.scene.get("obstacles", {})}.items():
                first = self.colliders[-1].vertices.stop if self.colliders else 0
                self.colliders.append(read_collider(file[name], name, keys, first))
        self.numbers = {collider.name: k for k, collider in enumerate(self.colliders)}
        self.owner = np.repeat(list(self.numbers.values()), [len(c.rest) for c in self.colliders])
        self.triangles = np.vstack([c.triangles for c in self.colliders if c.is_mesh])
        self.segments = np.vstack([c.segments for c in self.colliders])
        self.tiles = np.vstack([c.tiles for c in self.colliders if c.is_mesh])
        self.edges = np.vstack([edges_of(self.triangles), self.segments])
        self.rest = np.vstack([c.rest for c in self.colliders])
        self.is_rigid = np.array([c.is_rigid for c in self.colliders])[self.owner]
        self.shapes = {
            number: shape_of(collider.keys, collider.is_container)
            for number, collider in enumerate(self.colliders)
            if not collider.is_mesh
        }
        self.attachments = Attachments(self.scene, self.colliders, self.shapes)
        self.arcs = Arcs(self.segments, self.rest, self.attachments.reach)
        self.part = components(np.vstack([c.links() for c in self.colliders]), len(self.owner))
        self.piece = self.untied_pieces()
        self.collide = self.colliding_pairs()

    def untied_pieces(self) -> Array:
        """Like the parts, but cut at their tied vertices, which are one more piece of each."""
        tied = self.attachments.tied_to_any()
        if not tied.any():
            return self.part
        pieces = components(self.edges[~tied[self.edges].any(axis=1)], len(tied))
        has_ties = np.isin(self.part, self.part[tied])
        return np.where(has_ties & ~tied, len(tied) + pieces, self.part)

    @cached_property
    def start(self) -> Array:
        """The positions at time 0, or else at rest, as in a branch from a checkpoint."""
        time, points = self.read(0)
        return points if time == 0 else self.rest

    def colliding_pairs(self) -> Array:
        contact = self.scene.get("contact", {})
        is_body = np.array([collider.is_body for collider in self.colliders])
        collide = is_body[:, None] | is_body
        if not is_true(contact.get("self", "true")):
            np.fill_diagonal(collide, False)
        for pair in contact.get("exclude", []):
            a, b = (self.numbers[name] for name in pair)
            collide[a, b] = collide[b, a] = False
        return np.asarray(collide)

    def prescribed(self, time: float) -> Array:
        """The vertices of obstacles, and those held in all directions other than by a group."""
        held = np.zeros((len(self.owner), 3, 3))
        for constraint in self.scene.get("constraints", {}).values():
            body = self.colliders[self.numbers[constraint.get("body", self.colliders[0].name)]]
            picked = body.selected(constraint.get("where", "1"))
            released = "until" in constraint and time > numbers(constraint["until"])
            follows_a_body = constraint.get("attach") in self.scene["bodies"]
            if picked is not None and not released and not follows_a_body:
                held[body.vertices][picked] += held_directions(constraint)
        prescribed = self.owner >= len(self.scene["bodies"])
        for name, keys in self.scene["bodies"].items():
            is_driven = isinstance(keys["mesh"], dict) and "fps" in keys["mesh"]
            held[self.colliders[self.numbers[name]].vertices] += is_driven * np.eye(3)
        some = held.any(axis=(1, 2))
        prescribed[some] = np.linalg.matrix_rank(held[some]) == 3
        return np.asarray(prescribed)

    def read(self, frame: int) -> tuple[float, Array]:
        """A frame's time, and the positions of all vertices."""
        with h5py.File(self.frames[frame]) as file:
            points = np.vstack(
                [file[collider.name]["position"][...] for collider in self.colliders]
            )
            return float(file.attrs["time"]), points
