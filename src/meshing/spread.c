#include "meshing/spread.h"

#include "geometry/rays.h"

// A connected piece of the surface.
typedef struct {
    double volume; // negative for a cavity
    Vec3 top;
    Index above; // the next sheet over the top of a cavity, which bounds the same solid
    double above_z;
    Vec3 shift;
} Sheet;

typedef struct {
    const Index *sheet_of;
    Index own;
    Sheet *sheet;
} Lookout;

static void look_up(void *context, Crossing crossing) {
    const Lookout *lookout = context;
    Sheet *sheet = lookout->sheet;
    if (lookout->sheet_of[crossing.triangle] != lookout->own && crossing.z > sheet->top.z &&
        crossing.z < sheet->above_z) {
        sheet->above = lookout->sheet_of[crossing.triangle];
        sheet->above_z = crossing.z;
    }
}

static Sheet *survey_sheets(Scope *scope, const Shape *shape, const Index *sheet_of, Index count) {
    const Skin *skin = &shape->skin;
    Sheet *sheets = NEW(scope, Sheet, count);
    for (Index k = 0; k < count; k++)
        sheets[k] = (Sheet){.top.z = -INFINITY, .above = NONE, .above_z = INFINITY};
    for (Index s = 0; s < skin->sides.count; s++) {
        Sheet *sheet = &sheets[sheet_of[s / 3]];
        const Vec3 point = skin_point(skin, side_start(skin, s));
        sheet->volume += dot(side_area(skin, s), sub(point, shape->bounds.min)) / 18;
        sheet->top = point.z > sheet->top.z ? point : sheet->top;
    }
    if (count == 1)
        return sheets;
    const Triangles surface = skin_triangles(scope, skin);
    const Rays *rays = rays_create(scope, &surface);
    for (Index k = 0; k < count; k++)
        if (sheets[k].volume < 0)
            rays_visit(rays, sheets[k].top, look_up, &(Lookout){sheet_of, k, &sheets[k]});
    return sheets;
}

// Onto a cubic grid.
Spread spread_solids(Scope *scope, const Shape *shape) {
    const Skin *skin = &shape->skin;
    Vec3 *shift = NEW(scope, Vec3, shape->patch_count);
    Spread spread = {shift, shape->bounds};
    Scope *scratch = scope_open(scope);
    Index *sheet_of = NEW(scratch, Index, skin->sides.count / 3);
    const Index count = skin_find_regions(scratch, skin, NULL, sheet_of);
    Sheet *sheets = survey_sheets(scratch, shape, sheet_of, count);
    const Index row = (Index)ceil(cbrt(count));
    for (Index k = 0, solids = 0; k < count; k++) {
        if (sheets[k].above != NONE)
            continue;
        const Index cell[3] = {solids % row, solids / row % row, solids / row / row};
        sheets[k].shift =
            scale(4 * bounds_diagonal(shape->bounds), vec3(cell[0], cell[1], cell[2]));
        bounds_include(&spread.bounds, add(shape->bounds.max, sheets[k].shift));
        solids++;
    }
    for (Index t = 0; t < skin->sides.count / 3; t++) {
        Sheet *own = &sheets[sheet_of[t]];
        while (own->above != NONE && sheets[own->above].above != NONE)
            own->above = sheets[own->above].above;
        shift[skin->sides.items[3 * t].patch] =
            (own->above != NONE ? sheets[own->above] : *own).shift;
    }
    scope_close(scratch);
    return spread;
}
