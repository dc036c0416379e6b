"""For pvbatch: draws a picture for each line of JSON that painter.py sends."""

from __future__ import annotations

import json
import os
from typing import Any

import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData


def poly_data(arrays: Any, k: int, style: dict[str, Any]) -> Any:
    points, cells, data = vtkPoints(), vtkCellArray(), vtkPolyData()
    points.SetData(numpy_to_vtk(arrays[f"points{k}"], deep=True))
    rows = arrays[f"triangles{k}"]
    cells.SetData(rows.shape[1], numpy_to_vtkIdTypeArray(rows.ravel(), deep=True))
    data.SetPoints(points)
    (data.SetLines if style["lines"] else data.SetPolys)(cells)
    if values_on := style["values_on"]:
        values = numpy_to_vtk(arrays[f"values{k}"], deep=True)
        values.SetName("values")
        (data.GetCellData() if values_on == "CELLS" else data.GetPointData()).AddArray(values)
    return data


class Actor:
    """A pipeline that shows one shape after another, since making one takes longer than a frame."""

    def __init__(self, view: Any) -> None:
        self.source = simple.TrivialProducer()
        self.source.GetClientSideObject().SetOutput(vtkPolyData())
        smooth = simple.GenerateSurfaceNormals(Input=self.source, FeatureAngle=35, Consistency=0)
        self.display = simple.Show(smooth, view, "GeometryRepresentation")

    def show(self, data: Any, style: dict[str, Any], colours: Any) -> None:
        self.source.GetClientSideObject().SetOutput(data)
        self.source.MarkModified(self.source)
        simple.SetProperties(
            self.display,
            Visibility=1,
            Representation="Surface With Edges" if style["edges"] else "Surface",
            ColorArrayName=[style["values_on"], "values"] if style["values_on"] else ["POINTS", ""],
            LookupTable=colours,
            SelectNormalArray="Normals",
            AmbientColor=style["colour"],
            DiffuseColor=style["colour"],
            EdgeColor=[0.1, 0.1, 0.1],
            LineWidth=1.5,
            Opacity=style["opacity"],
            Ambient=0.3 if style["lit"] else 1,
            Diffuse=0.78 if style["lit"] else 0,
            Specular=0.15 if style["lit"] else 0,
            SpecularPower=30,
        )


def paint(view: Any, actors: list[Actor], order: dict[str, Any]) -> None:
    colours = simple.GetColorTransferFunction("values", AutomaticRescaleRangeMode="Never")
    simple.SetProperties(colours, ColorSpace="RGB", RGBPoints=order["colour_points"])
    styles = order["styles"]
    actors += [Actor(view) for _ in styles[len(actors) :]]
    with np.load(order["arrays"]) as arrays:
        for k, style in enumerate(styles):
            actors[k].show(poly_data(arrays, k, style), style, colours)
    for actor in actors[len(styles) :]:
        actor.display.Visibility = 0
    simple.SetProperties(
        view,
        ViewSize=order["size"],
        CameraPosition=[0, 0, 0],
        CameraFocalPoint=[0, 0, -1],
        CameraViewUp=[0, 1, 0],
        CameraViewAngle=order["view_angle"],
    )
    simple.SaveScreenshot(order["picture"], view, ImageResolution=order["size"])


def main() -> None:
    simple._DisableFirstRenderCameraReset()
    view = simple.CreateRenderView(
        OrientationAxesVisibility=0, UseColorPaletteForBackground=0, Background=[1, 1, 1], UseFXAA=0
    )
    # The usual key light is so high that upright faces come out much darker than the legend.
    simple.SetProperties(view, KeyLightElevation=35, KeyLightAzimuth=15, KeyLightWarmth=0.5)
    actors: list[Actor] = []
    # ParaView has put objects of its own in the place of sys.stdin and sys.stdout.
    for line in os.fdopen(0):
        paint(view, actors, json.loads(line))
        os.write(1, b"painted\n")


if __name__ == "__main__":
    main()
