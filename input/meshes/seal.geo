// A hollow seal 20 wide, 17 high and 8 long: a tube along y, on a foot that stands on z = 0.
SetFactory("OpenCASCADE");
Cylinder(1) = {0, 0, 9, 0, 8, 0, 8};
Box(2) = {-10, 0, 0, 20, 8, 2.5};
Cylinder(3) = {0, 0, 9, 0, 8, 0, 6};
BooleanUnion(4) = { Volume{1}; Delete; }{ Volume{2}; Delete; };
BooleanDifference(5) = { Volume{4}; Delete; }{ Volume{3}; Delete; };
Physical Volume("rubber") = {5};
Mesh.MeshSizeMin = 3;
Mesh.MeshSizeMax = 3;
Mesh.ElementOrder = 2;
