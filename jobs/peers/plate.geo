// A quarter of the thick elliptic plate of NAFEMS LE10, in curved 10-node tets. Units: m.
// gmsh -3 -setnumber size 0.2 plate.geo makes it coarser.
DefineConstant[size = 0.08];
half = 0.3;

// The rim is held along z at mid-height alone, so the plate is two layers that meet there.
Point(1) = {0, 0, 0};
Point(2) = {2, 0, 0};
Point(3) = {3.25, 0, 0};
Point(4) = {0, 2.75, 0};
Point(5) = {0, 1, 0};
Line(1) = {2, 3};
Ellipse(2) = {3, 1, 3, 4};
Line(3) = {4, 5};
Ellipse(4) = {5, 1, 2, 2};
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
above[] = Extrude {0, 0, half} { Surface{1}; };
below[] = Extrude {0, 0, -half} { Surface{1}; };

Physical Volume("plate") = {above[1], below[1]};
Physical Surface("top") = {above[0]};
Physical Surface("cut_y") = {above[2], below[2]};
Physical Surface("rim") = {above[3], below[3]};
Physical Surface("cut_x") = {above[4], below[4]};
Physical Curve("equator") = {2};

// Finer at D, where the stress is read and the hole bends most sharply.
MeshSize{ Point{:} } = size;
MeshSize{ Point In BoundingBox{1.99, -0.01, half - 0.01, 2.01, 0.01, half + 0.01} } = size / 3;
Mesh.ElementOrder = 2;
Mesh.MshFileVersion = 2.2;
