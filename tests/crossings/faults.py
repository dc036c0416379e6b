"""Counts what is wrong in one frame."""

from collections import Counter
from collections.abc import Iterator
from itertools import product

import numpy as np

from .arrays import Array, tangent_tets
from .boxes import near_pairs
from .colliders import Collider
from .folder import Folder
from .predicates import orientation
from .shapes import JudgedByCorners, undo_motion
from .surfaces import meeting_pairs, segment_to_segment, winding_number
from .values import undo_transform

# A shape's pose is known to this share of the coordinates. Any less deep is a touch.
POSE_ROUND_OFF = 1e-13


class Frame:
    def __init__(self, folder: Folder, number: int) -> None:
        self.folder = folder
        self.time, self.points = folder.read(number)
        self.prescribed = folder.prescribed(self.time)
        self.met: set[tuple[int, int]] = set()  # a part, and one not to look for inside it

    def faults(self) -> dict[str, int]:
        if lost := np.flatnonzero(~np.isfinite(self.points).all(axis=1)).tolist():
            return dict(Counter(f"{self.name(vertex)} is not finite" for vertex in lost))
        counts: Counter[str] = Counter()
        # In this order, since parts that meet are not tested for enclosure.
        searches = self.meetings, self.entered_shapes, self.enclosures
        for search in (*searches, self.overlaps, self.inversions):
            for fault, count in search():
                counts[fault] += int(count)
        return dict(+counts)

    def name(self, vertex: int) -> str:
        return self.folder.colliders[int(self.folder.owner[vertex])].name

    def may_not_meet(self, edges: Array, others: Array) -> Array:
        folder, ours, theirs = self.folder, edges[:, 0], others[:, 0]
        prescribed = np.logical_and.reduce([self.prescribed[at] for at in (*edges.T, *others.T)])
        collide = folder.collide[folder.owner[ours], folder.owner[theirs]]
        one_rigid_part = folder.is_rigid[ours] & (folder.part[ours] == folder.part[theirs])
        return np.asarray(collide & ~prescribed & ~one_rigid_part)

    def unexcused(self, edges: Array, triangles: Array) -> Array:
        """Of pairs that meet. Only the tied side of an excused one can still be found inside."""
        attachments, part = self.folder.attachments, self.folder.part
        excused = attachments.excuse(edges, triangles)
        for one, other in ((edges, triangles), (triangles, edges)):
            settled = excused & ~attachments.are_tied_to(other, one)
            self.met.update(zip(part[one[settled, 0]], part[other[settled, 0]], strict=True))
        return ~excused

    def meetings(self) -> Iterator[tuple[str, int]]:
        """Pairs of an edge and a triangle. Only at the start may they touch."""
        folder = self.folder
        first_of_part = np.unique(folder.part, return_index=True)[1]
        pairs = meeting_pairs(self.points, folder.edges, folder.triangles, self.may_not_meet)
        for batch in pairs:
            counted = self.unexcused(*batch[:2])
            edges, triangles, pierces = (rows[counted] for rows in batch)
            parts = np.sort(folder.part[np.c_[edges[:, 0], triangles[:, 0]]], axis=1)
            kinds = Counter(tuple(row) for row in np.c_[parts, pierces].tolist())
            for (a, b, pierced), count in kinds.items():
                self.met |= {(a, b), (b, a)}
                if pierced or self.time > 0:
                    verb = "crosses" if pierced else "touches"
                    first, second = map(self.name, first_of_part[[a, b]])
                    yield f"{first} {verb} {second}", count

    def overlaps(self) -> Iterator[tuple[str, int]]:
        """Pairs of rods' segments that have come nearer than half the sum of their radii."""
        folder, radius = self.folder, self.folder.arcs.radius
        lines = self.points[folder.segments]
        for i, j in near_pairs(lines, lines, radius.max(initial=0)):
            wanted = (i < j) & ~folder.arcs.are_neighbours(i, j)
            i, j = i[wanted], j[wanted]
            limit = (radius[i] + radius[j]) / 2
            near = segment_to_segment(lines[i], lines[j]) < limit
            first, second = folder.segments[i[near]], folder.segments[j[near]]
            counted = segment_to_segment(folder.start[first], folder.start[second]) >= limit[near]
            counted &= self.may_not_meet(first, second) & ~folder.attachments.excuse(first, second)
            for a, b in zip(first[counted, 0], second[counted, 0], strict=True):
                yield f"{self.name(a)} overlaps {self.name(b)}", 1

    def probes(self) -> tuple[Array, Array]:
        """A vertex of each piece, free if one is, and a place that is sure to be of that piece."""
        folder = self.folder
        places, candidates = self.points.copy(), [folder.tiles.ravel()]
        for obstacle in folder.colliders:
            if obstacle.keys.keys() & {"sphere", "box", "capsule"} and not obstacle.is_container:
                places[obstacle.vertices] = places[obstacle.vertices].mean(axis=0)
                candidates.append(obstacle.triangles[0])
        vertices = np.concatenate(candidates)
        vertices = vertices[np.argsort(self.prescribed[vertices], kind="stable")]
        vertices = vertices[np.unique(folder.piece[vertices], return_index=True)[1]]
        return vertices, places[vertices]

    def suspects(self, collider: Collider, places: Array) -> Iterator[tuple[Array, Array]]:
        """Closed sets of triangles, each with the places that may be on its wrong side."""
        if collider.is_container:
            yield collider.triangles, np.arange(len(places))
            return
        # An obstacle is taken whole, since one of its parts may be a cavity in another.
        part = self.folder.part[collider.triangles[:, 0]] * collider.is_body
        order = np.argsort(part)
        walls = np.split(collider.triangles[order], np.flatnonzero(np.diff(part[order])) + 1)
        corners = [self.points[triangles.ravel()] for triangles in walls]
        boxes = np.array([(points.min(axis=0), points.max(axis=0)) for points in corners])
        for i, j in near_pairs(boxes, places[:, None]):
            yield from ((walls[k], j[i == k]) for k in np.unique(i))

    def may_not_enclose(self, walls: Array, vertex: int) -> bool:
        owner, part = self.folder.owner, self.folder.part
        return (
            self.folder.collide[owner[walls[0, 0]], owner[vertex]]
            and part[walls[0, 0]] != part[vertex]
            and not self.folder.attachments.tied_to(owner[walls[0, 0]])[vertex]
            and not (self.prescribed[vertex] and self.prescribed[walls].all())
            and self.met.isdisjoint(product(np.unique(part[walls]), [part[vertex]]))
        )

    def enclosures(self) -> Iterator[tuple[str, int]]:
        """Parts that meet no wall, but lie on its wrong side. One place tells for each."""
        (vertices, places), part = self.probes(), self.folder.part
        for collider in self.folder.colliders:
            if not (collider.is_mesh and collider.is_closed):
                continue
            side = "outside" if collider.is_container else "inside"
            for walls, suspects in self.suspects(collider, places):
                for vertex, place in zip(vertices[suspects], places[suspects], strict=True):
                    if self.may_not_enclose(walls, vertex):
                        inside = abs(winding_number(place, self.points[walls])) > 0.5
                        if inside != collider.is_container:
                            self.met.add((part[walls[0, 0]], part[vertex]))
                            yield f"{self.name(vertex)} lies {side} {collider.name}", 1

    def entering(self, number: int, tiles: Array, local: Array, depth: float) -> Array:
        """Those of the tiles that enter a shape, unless they are attached to it there."""
        folder = self.folder
        shape, obstacle = folder.shapes[number], folder.colliders[number]
        tiles = tiles[shape.is_entered(local[tiles], depth)]
        parts = set(folder.part[tiles[:, 0]].tolist())
        self.met.update(product(parts, set(folder.part[obstacle.vertices].tolist())))
        if isinstance(shape, JudgedByCorners):
            untied = ~folder.attachments.tied_to(number)[tiles]
            return np.asarray(tiles[(untied & (shape.height(local[tiles]) < -depth)).any(axis=1)])
        return np.asarray(
            tiles[~folder.attachments.excuse_entering(tiles, number, obstacle, shape)]
        )

    def entered_shapes(self) -> Iterator[tuple[str, int]]:
        """Triangles and segments that reach into an obstacle which is not a mesh."""
        folder = self.folder
        movable = folder.tiles[~self.prescribed[folder.tiles].all(axis=1)]
        for number in folder.shapes:
            obstacle = folder.colliders[number]
            placed = undo_motion(obstacle.rest, self.points[obstacle.vertices], self.points)
            local = undo_transform(obstacle.keys.get("transform", {}), placed)
            stretch = np.linalg.norm(np.ptp(local, axis=0)) / np.linalg.norm(np.ptp(placed, axis=0))
            depth = POSE_ROUND_OFF * max(abs(local).max(), stretch * abs(self.points).max())
            tiles = movable[folder.collide[number, folder.owner[movable[:, 0]]]]
            entered = self.entering(number, tiles, local, depth)[:, 0]
            for body, count in enumerate(np.bincount(folder.owner[entered])):
                yield f"{folder.colliders[body].name} enters {obstacle.name}", count

    def inversions(self) -> Iterator[tuple[str, int]]:
        for body in self.folder.colliders:
            if body.is_body and body.cells.shape[1] >= 4:
                tets = tangent_tets(self.points[body.cells])
                signs = orientation(*tets.reshape(-1, 4, 3).transpose(1, 0, 2))
                inverted = (signs <= 0).reshape(len(tets), -1).any(axis=1)
                yield f"{body.name} has inverted tets", inverted.sum()
