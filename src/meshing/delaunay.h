// Delaunay's tets, a vertex at a time (Bowyer 1981; Watson 1981). All points lie on a lattice.
#pragma once

#include "meshing/tets.h"

enum { OUTER_VERTICES = 4 };

// One tet, far round these bounds, and the step of the lattice for it.
Tets delaunay_start(Scope *scope, Bounds bounds, double *step);

// Begins an edit whose cavity is the tets with the point inside their spheres, as far as they are
// reached from tet `t` without crossing the skin. Gives whether `t` is one.
bool delaunay_cavity(Tets *tets, double step, Index t, Vec3 point);

// Ends it, with a tet from the vertex to each face of the cavity.
void fill_from_vertex(Tets *tets, Index vertex);

// Both, within the outer tet, and starting the search at a vertex that is `near`. It fails only if
// another lies at the same point.
bool delaunay_insert(Tets *tets, double step, Index vertex, Index near);

// The same for all but the outer vertices. Gives one that failed, or NONE.
Index delaunay_insert_all(Tets *tets, double step);
