#include "meshing/spread.h"

#include "geometry/rays.h"

// Of a piece of the skin.
typedef struct {
    Vec3 top;
    Index above; // the next piece over the top of a cavity, which bounds the same solid
    double above_z;
    Vec3 shift;
} Berth;

typedef struct {
    const Index *piece_of;
    Index own;
    Berth *berth;
} Lookout;

static void look_up(void *context, Crossing crossing) {
    const Lookout *lookout = context;
    Berth *berth = lookout->berth;
    if (lookout->piece_of[crossing.triangle] != lookout->own && crossing.z > berth->top.z &&
        crossing.z < berth->above_z) {
        berth->above = lookout->piece_of[crossing.triangle];
        berth->above_z = crossing.z;
    }
}

static Berth *find_berths(Scope *scope, const Skin *skin, SkinPieces pieces) {
    Berth *berths = NEW(scope, Berth, pieces.count);
    for (Index k = 0; k < pieces.count; k++)
        berths[k] = (Berth){.top.z = -INFINITY, .above = NONE, .above_z = INFINITY};
    if (pieces.count == 1)
        return berths;
    for (Index s = 0; s < skin->sides.count; s++) {
        Berth *berth = &berths[pieces.of_triangle[s / 3]];
        const Vec3 point = skin_point(skin, side_from(skin, s));
        berth->top = point.z > berth->top.z ? point : berth->top;
    }
    const Triangles surface = skin_triangles(scope, skin);
    const Rays *rays = rays_create(scope, &surface);
    for (Index k = 0; k < pieces.count; k++)
        if (pieces.items[k].volume < 0)
            rays_visit(rays, berths[k].top, look_up, &(Lookout){pieces.of_triangle, k, &berths[k]});
    return berths;
}

// Onto a cubic grid.
Spread spread_solids(Scope *scope, const Shape *shape) {
    const Skin *skin = &shape->skin;
    Vec3 *shift = NEW(scope, Vec3, shape->patch_count);
    Spread spread = {shift, shape->bounds};
    Scope *scratch = scope_open(scope);
    const SkinPieces pieces = skin_pieces(scratch, skin);
    Berth *berths = find_berths(scratch, skin, pieces);
    const Index row = (Index)ceil(cbrt(pieces.count));
    for (Index k = 0, solids = 0; k < pieces.count; k++) {
        if (berths[k].above != NONE)
            continue;
        const Index cell[3] = {solids % row, solids / row % row, solids / row / row};
        berths[k].shift =
            scale(4 * bounds_diagonal(shape->bounds), vec3(cell[0], cell[1], cell[2]));
        bounds_include(&spread.bounds, add(shape->bounds.max, berths[k].shift));
        solids++;
    }
    for (Index t = 0; t < skin->sides.count / 3; t++) {
        Berth *own = &berths[pieces.of_triangle[t]];
        while (own->above != NONE && berths[own->above].above != NONE)
            own->above = berths[own->above].above;
        shift[skin->sides.items[3 * t].patch] =
            (own->above != NONE ? berths[own->above] : *own).shift;
    }
    scope_close(scratch);
    return spread;
}
