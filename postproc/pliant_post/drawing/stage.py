"""Sets a run before a camera: which shapes make up the picture of each frame."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from pliant_post.drawing import camera as geometry
from pliant_post.drawing.camera import Camera
from pliant_post.drawing.colours import Scale
from pliant_post.drawing.gravity import mean_gravity
from pliant_post.drawing.painter import Shape, Style
from pliant_post.frames import Frame, Series, Surface, is_on_cells
from pliant_post.results import Numbers

SQUARE = np.array([[0, 1, 3], [0, 3, 2]])
BODY_COLOURS = ((0.45, 0.62, 0.82), (0.93, 0.62, 0.35), (0.5, 0.74, 0.5), (0.76, 0.56, 0.76))
GLASS = Style((0.55, 0.55, 0.55), opacity=0.15, lit=False)
SOLID = Style((0.74, 0.71, 0.66))
LINING = Style((0.9, 0.9, 0.88), casts_shadow=False)
GHOST = Style(opacity=0.16)
STRIPE = Style((0.12, 0.12, 0.14), lit=False)
EDGES = Style((0.1, 0.1, 0.1), lit=False, lines=True)

# Scaling a shape about the eye moves it back and leaves its image as it was. So a floor never hides
# a sheet that sinks into it, and shapes that coincide do not flicker through each other.
GHOST_DEPTH, SHADOW_DEPTH, PLANE_DEPTH = 1.5, 2.495, 2.5
SOLID_DEPTH = 1.0005
# Only a container that may not be convex has an inner side in front of its contents.
LINING_DEPTHS = {"sphere": 1.0003, "box": 1.0003, "capsule": 1.0003, "mesh": 1.8, "sdf": 1.8}

NEAR = 0.25  # of the motion's size: an obstacle that stays further away is not framed
LARGE = 5  # nor is one that is so many times as large, such as a slab that serves as a floor
VISIBLE_MOTION = 0.05  # of the same


@dataclass(frozen=True)
class Stage:
    camera: Camera
    outline: Numbers  # the outermost points of the whole motion
    planes: list[int]  # those that the bodies come near to


def find_up(series: Series) -> Numbers:
    """The axis that points most against gravity, or else away from the first plane, or else z."""
    normals = [geometry.plane_axes(corners)[2] for corners in series.frame(0).planes]
    gravity = mean_gravity(series.folder, series.surfaces[0].rest.mean(axis=0), series.times[-1])
    hints = [-gravity, *normals, np.array([0.0, 0.0, 1.0])]
    return geometry.nearest_axis(next(hint for hint in hints if hint.any()))


def are_alike(runs: Sequence[Series]) -> bool:
    """Whether runs are variants of one scene, to be compared at one scale, in the same colours."""
    rests = [np.concatenate([surface.rest for surface in run.surfaces]) for run in runs]
    sizes = [geometry.size_of(rest) for rest in rests]
    middles = np.array([rest.mean(axis=0) for rest in rests])
    names = {tuple(surface.name for surface in run.surfaces) for run in runs}
    return len(names) == 1 and max(*sizes, geometry.size_of(middles)) < 3 * min(sizes)


def choose_direction(runs: Sequence[Series], up: Numbers, aspect: float) -> Numbers:
    """From a few frames of each run."""
    points, areas, walls = [], [], []
    for run in runs:
        for index in np.unique(np.linspace(0, len(run.times) - 1, 5).astype(int)):
            frame = run.frame(index)
            for surface, position in zip(run.surfaces, frame.points, strict=True):
                points.append(geometry.outermost(position, geometry.COMPASS))
                areas.append(geometry.area_normals(position, surface.triangles))
        walls = [geometry.plane_axes(corners)[2] for corners in frame.planes]
    return geometry.best_direction(np.concatenate(points), np.concatenate(areas), walls, up, aspect)


def is_framed(obstacle: Numbers, outline: Numbers) -> bool:
    size = geometry.size_of(outline)
    return (
        geometry.gap(obstacle, outline) < NEAR * size and geometry.size_of(obstacle) < LARGE * size
    )


def survey(
    run: Series, directions: Numbers, times: Numbers | None
) -> tuple[Numbers, dict[int, Numbers]]:
    """The outline of a run, and where each plane that the bodies come near to is at its nearest."""
    outlines, obstacles = [], []
    nearest: dict[int, tuple[float, Numbers]] = {}
    for index in range(len(run.times)) if times is None else sorted(set(map(run.nearest, times))):
        frame = run.frame(index)
        outlines.append(geometry.outermost(np.concatenate(frame.points), directions))
        obstacles += [geometry.outermost(points, directions) for points in frame.obstacles]
        for k, corners in enumerate(frame.planes):
            gap = float(np.abs(geometry.heights(outlines[-1], corners)).min())
            if k not in nearest or gap < nearest[k][0]:
                nearest[k] = gap, corners
    bodies = geometry.outermost(np.concatenate(outlines), directions)
    framed = [points for points in obstacles if is_framed(points, bodies)]
    outline = geometry.outermost(np.concatenate([bodies, *framed]), directions)
    reach = NEAR * geometry.size_of(outline)
    return outline, {
        k: corners
        for k, (gap, corners) in nearest.items()
        if min(gap, *np.abs(geometry.heights(outline, corners))) < reach
    }


def set_stages(
    runs: Sequence[Series],
    aspect: float,
    up: Numbers | None,
    view: Numbers | None,
    times: Numbers | None = None,
) -> list[Stage]:
    """One camera that holds all these runs at some times, or else all their motion."""
    up = find_up(runs[0]) if up is None else up
    axes = geometry.view_axes(choose_direction(runs, up, aspect) if view is None else view, up)
    directions = np.concatenate([geometry.COMPASS, geometry.side_normals(axes, aspect)])
    surveys = [survey(run, directions, times) for run in runs]
    outline = np.concatenate([outline for outline, _ in surveys])
    patches = [geometry.patch(plane, outline) for _, near in surveys for plane in near.values()]
    camera = geometry.fit(np.concatenate([outline, *patches]), axes, aspect)
    return [Stage(camera, outline, list(near)) for _, near in surveys]


def body_shapes(
    run: Series,
    stage: Stage,
    frame: Frame,
    scale: Scale | None,
    edges: bool,
    left_out: Container[str] = (),
) -> list[Shape]:
    shapes = []
    for k, (surface, values) in enumerate(zip(run.surfaces, frame.values, strict=True)):
        if surface.name in left_out:
            continue
        meshed = edges and surface.tube is None and surface.edges is None
        if scale is None:
            style = Style(BODY_COLOURS[k % len(BODY_COLOURS)], edges=meshed)
        elif values is None:
            style = Style(edges=meshed)
        else:
            style = Style(values_on="CELLS" if is_on_cells(scale.field) else "POINTS", edges=meshed)
            values = scale.fractions(values)
        points = stage.camera.local(frame.points[k])
        shapes.append(Shape(points, surface.triangles, style, values))
        if edges and surface.edges is not None:
            shapes.append(Shape(points, surface.edges, EDGES))
    if len(frame.stripes):
        corners = stage.camera.local(frame.stripes.reshape(-1, 3))
        shapes.append(Shape(corners, np.arange(len(corners)).reshape(-1, 3), STRIPE))
    return shapes


def obstacle_shapes(run: Series, stage: Stage, frame: Frame) -> list[Shape]:
    """A container is a backdrop where its inner side shows, and else glass, as is what `where`
    leaves out of a mesh."""
    shapes = []
    for obstacle, position in zip(run.obstacles, frame.obstacles, strict=True):
        points, triangles = stage.camera.local(position), obstacle.triangles
        opaque = obstacle.region == 0
        depth, style = SOLID_DEPTH, SOLID
        if obstacle.is_container:
            opaque &= geometry.face_the_origin(points, triangles)
            depth, style = LINING_DEPTHS[str(obstacle.kind)], LINING
        shapes.append(Shape(depth * points, triangles[opaque], style))
        shapes.append(Shape(points, triangles[~opaque], GLASS))
    return [shape for shape in shapes if len(shape.triangles)]


def shadow_casters(run: Series, stage: Stage, frame: Frame) -> list[tuple[Surface, Numbers]]:
    """The bodies, and the solid obstacles within the picture."""
    obstacles = zip(run.obstacles, frame.obstacles, strict=True)
    size = geometry.size_of(stage.outline)
    return [
        *zip(run.surfaces, frame.points, strict=True),
        *(
            (obstacle, points)
            for obstacle, points in obstacles
            if not obstacle.is_container
            and geometry.size_of(np.vstack([stage.outline, points])) < 1.05 * size
        ),
    ]


def plane_shapes(run: Series, stage: Stage, frame: Frame) -> list[Shape]:
    """A plane is glass from behind. From the front it is a backdrop, with shadows on a floor."""
    shapes, camera = [], stage.camera
    for corners in (frame.planes[k] for k in stage.planes):
        points = camera.local(geometry.patch(corners, stage.outline))
        if geometry.heights(camera.eye, corners) <= 0:
            shapes.append(Shape(points, SQUARE, GLASS))
            continue
        level = float(geometry.plane_axes(corners)[2] @ camera.axes[1])
        grey = 0.86 + 0.06 * level
        shapes.append(Shape(PLANE_DEPTH * points, SQUARE, Style((grey,) * 3, lit=False)))
        if level > 0.5:
            for surface, position in shadow_casters(run, stage, frame):
                points = SHADOW_DEPTH * camera.local(geometry.shadow(position, corners))
                shapes.append(
                    Shape(points, surface.triangles, Style((grey - 0.13,) * 3, lit=False))
                )
    return shapes


def ghost_shapes(run: Series, stage: Stage, frame: Frame, pixel: float) -> list[Shape]:
    """The first frame, faintly, of each body that has moved visibly since."""
    least = VISIBLE_MOTION * geometry.size_of(stage.outline)
    starts = run.frame(0, pixel=pixel).points
    return [
        Shape(GHOST_DEPTH * stage.camera.local(start), surface.triangles, GHOST)
        for surface, start, now in zip(run.surfaces, starts, frame.points, strict=True)
        if np.linalg.norm(now - start, axis=1).max() > least
    ]
