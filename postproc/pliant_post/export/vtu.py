"""VTK's XML: whole meshes with all their fields, and a collection that gives them their times."""

from base64 import b64encode
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np

from pliant_post.errors import BadInput
from pliant_post.export.clip import Clip, file_name
from pliant_post.frames import is_on_cells, opened
from pliant_post.results import Numbers

COLLECTION = "results.pvd"
CELL_TYPES = {2: 3, 3: 5, 4: 10, 10: 24}  # VTK's numbers, by the nodes of a cell
NUMBER_KINDS = {"f": "Float", "i": "Int", "u": "UInt"}
MESH_CELL_FIELDS = ("section", "uv")

Arrays = dict[str, Any]


def add_array(parent: Element, name: str, values: Any) -> None:
    """In base64, after its length in bytes."""
    kind = f"{NUMBER_KINDS[values.dtype.kind]}{8 * values.itemsize}"
    array = SubElement(parent, "DataArray", type=kind, Name=name, format="binary")
    if values.ndim > 1:
        array.set("NumberOfComponents", str(values[0].size))
    data = values.astype(values.dtype.newbyteorder("<")).tobytes()
    array.text = b64encode(len(data).to_bytes(8, "little") + data).decode()


def turned(name: str, values: Any, turn: Numbers) -> Any:
    """Three numbers are a vector, and nine a tensor or a material frame's three vectors."""
    if values.shape[1:] not in ((3,), (9,)):
        return values
    rows = values.reshape(len(values), -1, 3) @ turn.T
    is_tensor = values.shape[1] == 9 and name != "material_frame"
    return (turn @ rows if is_tensor else rows).reshape(values.shape)


def save(content: Element, path: Path) -> None:
    root = Element("VTKFile", type=content.tag, version="1.0")
    root.attrib |= {"byte_order": "LittleEndian", "header_type": "UInt64"}
    root.append(content)
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def grid_of(arrays: Arrays, turn: Numbers) -> Element:
    grid, cells, points = Element("UnstructuredGrid"), arrays["cells"], arrays["position"]
    piece = SubElement(
        grid, "Piece", NumberOfPoints=str(len(points)), NumberOfCells=str(len(cells))
    )
    on_points, on_cells = SubElement(piece, "PointData"), SubElement(piece, "CellData")
    for name, values in arrays.items():
        if name not in ("cells", "points") and not name.startswith("position"):
            parent = on_cells if is_on_cells(name) or name in MESH_CELL_FIELDS else on_points
            add_array(parent, name, turned(name, values, turn))
    add_array(SubElement(piece, "Points"), "position", points @ turn.T)
    topology = SubElement(piece, "Cells")
    add_array(topology, "connectivity", cells.ravel())
    add_array(topology, "offsets", cells.shape[1] * np.arange(1, len(cells) + 1))
    add_array(topology, "types", np.full(len(cells), CELL_TYPES[cells.shape[1]], np.uint8))
    return grid


def read_arrays(path: Path, names: list[str]) -> list[Arrays]:
    with opened(path) as file:
        return [{key: data[...] for key, data in file[name].items()} for name in names]


def write_vtu(clip: Clip, folder: Path) -> None:
    meshes = read_arrays(clip.series.folder / "mesh.h5", clip.names)
    collection = Element("Collection")
    for frame, time in zip(clip.frames, clip.times.tolist(), strict=True):
        fields = read_arrays(clip.series.paths[frame], clip.names)
        for part, name in enumerate(clip.names):
            if len(fields[part].get("position", ())) != len(meshes[part]["points"]):
                raise BadInput(f"{clip.series.paths[frame]}: its {name} is not that of mesh.h5")
            file = file_name(name, frame, "vtu")
            save(grid_of(meshes[part] | fields[part], clip.turn), folder / file)
            SubElement(
                collection, "DataSet", timestep=repr(time), part=str(part), name=name, file=file
            )
    save(collection, folder / COLLECTION)
