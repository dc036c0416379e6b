#include "meshing/intake.h"

#include "base/wording.h"
#include "mesh/crossings.h"
#include "mesh/enclosure.h"
#include "mesh/surface.h"

enum { MOST_PLACES_NAMED = 6, TIDYING_PASSES = 20 };

// Of the surface's size: ten times the round-off of the floats in an STL file.
static const double NEGLIGIBLE = 1e-6;
// So that the products of lengths in the mesher neither overflow nor vanish.
static const double LEAST_SIZE = 1e-20;

typedef struct {
    Index count;
    const char *text;
} Places;

static void add_place(Scope *scope, Places *places, Vec3 at) {
    if (places->count++ < MOST_PLACES_NAMED)
        places->text = scope_format(scope, "%s%s%s", places->text, places->count > 1 ? ", " : "",
                                    point_text(scope, at));
}

static void refuse_places(Scope *scope, Places places, const char *kind, Place place) {
    if (places.count > 0)
        fail_input(scope, place,
                   "the surface branches or touches itself at %s: %s%s. Part it there, or "
                   "remove its inner walls",
                   count_of(scope, places.count, kind), places.text,
                   places.count > MOST_PLACES_NAMED ? ", ..." : "");
}

static void refuse_branches(Scope *scope, const Skin *skin, Place place) {
    Places edges = {0, ""}, pinches = {0, ""};
    Index *valence = NEW(scope, Index, skin->vertices.count);
    Index *named_with = NEW(scope, Index, skin->vertices.count);
    for (Index s = 0; s < skin->sides.count; s++) {
        const Index start = side_from(skin, s), end = side_to(skin, s);
        valence[start]++;
        if (side_twin(skin, s) == NONE && start < end && named_with[start] != end) {
            named_with[start] = end;
            add_place(scope, &edges,
                      add_scaled(skin_point(skin, start), 0.5, side_vector(skin, s)));
        }
    }
    refuse_places(scope, edges, "edge", place);
    for (Index v = 0; v < skin->vertices.count; v++) {
        FOR_FAN(side, skin, skin->vertices.items[v].side) {
            valence[v]--;
        }
        if (valence[v] > 0)
            add_place(scope, &pinches, skin_point(skin, v));
    }
    refuse_places(scope, pinches, "point", place);
}

// A flat triangle has no normal to find creases by. A needle goes with its short edge, and a cap,
// as closes a T-junction, with its long one.
static bool remove_flat_triangles(Skin *skin, double negligible) {
    bool changed = false;
    for (Index s = 0; s < skin->sides.count; s++) {
        if (side_from(skin, s) == NONE)
            continue;
        const double length = norm(side_vector(skin, s));
        const double height = side_height(skin, s);
        if (length < negligible && skin_can_collapse(skin, s))
            skin_collapse(skin, s);
        else if (height < fmin(negligible, 1e-3 * length) && is_longest_side(skin, s) &&
                 skin_can_flip(skin, s))
            skin_flip(skin, s);
        else
            continue;
        changed = true;
    }
    return changed;
}

Skin skin_of_input(Scope *scope, Mesh *input, Place place) {
    mesh_reduce_to_surface(scope, input, NULL, place);
    surface_close_seams(scope, input);
    Scope *scratch = scope_open(scope);
    Triangles surface = mesh_triangles(input);
    const double size = bounds_diagonal(bounds_of_points(surface.points, surface.point_count));
    if (size < LEAST_SIZE)
        fail_input(scope, place, "the surface is only %g across; scale it up", size);
    bool is_closed = surface_orient(scratch, &surface);
    if (!is_closed) {
        surface_close_cracks(scope, input);
        surface = mesh_triangles(input);
        is_closed = surface_orient(scratch, &surface);
    }
    if (!is_closed)
        fail_input(scope, place, "the surface is open, and so has no inside. It has %s. Close it",
                   surface_describe_holes(scratch, &surface));
    Skin skin = skin_of_triangles(scratch, &surface);
    refuse_branches(scratch, &skin, place);
    const char *crossings = surface_describe_crossings(scratch, &surface);
    if (crossings)
        fail_input(scope, place,
                   "the surface crosses or touches itself, and so has no single inside. It has %s. "
                   "Join its parts by a Boolean union, or part them; a sheet needs a thickness",
                   crossings);
    for (Index s = 0; s < skin.sides.count; s++)
        skin.sides.items[s].patch = s / 3;
    for (int pass = 0; pass < TIDYING_PASSES && remove_flat_triangles(&skin, NEGLIGIBLE * size);)
        pass++;
    skin = skin_copy(scope, &skin);
    scope_close(scratch);
    return skin;
}
