// A ball 0.06 across, about the origin.
SetFactory("OpenCASCADE");
Sphere(1) = {0, 0, 0, 0.03};
Physical Volume("rubber") = {1};
Mesh.MeshSizeMin = 0.014;
Mesh.MeshSizeMax = 0.014;
Mesh.ElementOrder = 2;
