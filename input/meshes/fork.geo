// A tuning fork that stands along z, with its bend about the origin. It is cut from a plate.
SetFactory("OpenCASCADE");
prong = 0.0774; // the straight part; the pitch goes about with its inverse square
side = 0.004;
gap = 0.008;
stem = 0.04;
outer = gap / 2 + side;
Cylinder(1) = {0, -side / 2, 0, 0, side, 0, outer};
Box(2) = {-outer, -side / 2, 0, 2 * outer, side, prong};
Box(3) = {-side / 2, -side / 2, -stem, side, side, stem};
Cylinder(4) = {0, -side / 2, 0, 0, side, 0, gap / 2};
Box(5) = {-gap / 2, -side / 2, 0, gap, side, prong};
BooleanUnion(6) = { Volume{1}; Delete; }{ Volume{2, 3}; Delete; };
BooleanDifference(7) = { Volume{6}; Delete; }{ Volume{4, 5}; Delete; };
Physical Volume("steel") = {7};
Mesh.MeshSizeMax = 0.005;
Mesh.MeshSizeFromCurvature = 10;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.ElementOrder = 2;
