#include "meshing/skin.h"

#include "mesh/topology.h"

#include <stdlib.h>

typedef struct {
    Index end, side;
} Departure;

// Sorting the sides that leave each vertex keeps the hub of a fan from costing its valence squared.
Skin skin_of_triangles(Scope *scope, const Triangles *surface) {
    Skin skin = {scope};
    for (Index v = 0; v < surface->point_count; v++)
        *APPEND(scope, skin.vertices) = (SkinVertex){surface->points[v], 0, NONE, ON_PATCH};
    for (Index s = 0; s < 3 * surface->count; s++) {
        *APPEND(scope, skin.sides) = (Side){surface->corners[s], NONE, 0, NONE};
        skin.vertices.items[surface->corners[s]].side = s;
    }
    Scope *scratch = scope_open(scope);
    const Buckets from =
        indices_by_key(scratch, surface->corners, skin.sides.count, surface->point_count);
    Departure *leaving = NEW(scratch, Departure, skin.sides.count);
    for (Index k = 0; k < skin.sides.count; k++)
        leaving[k] = (Departure){side_to(&skin, from.values[k]), from.values[k]};
    for (Index v = 0; v < surface->point_count; v++)
        qsort(leaving + from.first[v], (size_t)(from.first[v + 1] - from.first[v]), sizeof *leaving,
              compare_indices);
    for (Index s = 0; s < skin.sides.count; s++) {
        const Index start = side_from(&skin, s), *range = from.first + side_to(&skin, s);
        const Departure *first = leaving + range[0], *last = leaving + range[1] - 1;
        const Departure *back =
            bsearch(&start, first, (size_t)(range[1] - range[0]), sizeof *back, compare_indices);
        if (back && (back == first || back[-1].end != start) &&
            (back == last || back[1].end != start))
            skin.sides.items[s].twin = back->side;
    }
    scope_close(scratch);
    return skin;
}

Triangles skin_triangles(Scope *scope, const Skin *skin) {
    const Triangles surface = {skin->vertices.count, skin->sides.count / 3,
                               NEW(scope, Vec3, skin->vertices.count),
                               NEW(scope, Index, skin->sides.count)};
    for (Index v = 0; v < skin->vertices.count; v++)
        surface.points[v] = skin_point(skin, v);
    for (Index s = 0; s < skin->sides.count; s++)
        surface.corners[s] = side_from(skin, s);
    return surface;
}

Skin skin_copy(Scope *scope, const Skin *skin) {
    Skin copy = {scope};
    Scope *scratch = scope_open(scope);
    Index *new_vertex = NEW(scratch, Index, skin->vertices.count);
    Index *new_side = NEW(scratch, Index, skin->sides.count);
    for (Index s = 0; s < skin->sides.count; s++)
        if (side_from(skin, s) != NONE) {
            new_side[s] = copy.sides.count;
            *APPEND(scope, copy.sides) = skin->sides.items[s];
        }
    for (Index v = 0; v < skin->vertices.count; v++) {
        SkinVertex vertex = skin->vertices.items[v];
        if (vertex.side == NONE)
            continue;
        vertex.side = new_side[vertex.side];
        new_vertex[v] = copy.vertices.count;
        *APPEND(scope, copy.vertices) = vertex;
    }
    for (Index s = 0; s < copy.sides.count; s++) {
        Side *side = &copy.sides.items[s];
        side->from = new_vertex[side->from];
        side->twin = new_side[side->twin];
    }
    scope_close(scratch);
    return copy;
}

Index skin_find_regions(Scope *scope, const Skin *skin, bool (*is_border)(const Skin *, Index side),
                        Index *region) {
    const Index count = skin->sides.count / 3;
    const VertexGraph graph = {NEW(scope, Index, count + 1), NEW(scope, Index, 3 * count)};
    for (Index s = 0; s < skin->sides.count; s++) {
        graph.neighbours[s] = (is_border && is_border(skin, s) ? s : side_twin(skin, s)) / 3;
        graph.first[s / 3 + 1] = s + 1;
    }
    return graph_components(scope, graph, count, NULL, region);
}

SkinPieces skin_pieces(Scope *scope, const Skin *skin) {
    Index *piece_of = NEW(scope, Index, skin->sides.count / 3);
    const Index count = skin_find_regions(scope, skin, NULL, piece_of);
    SkinPiece *pieces = NEW(scope, SkinPiece, count);
    for (Index s = 0; s < skin->sides.count; s += 3)
        pieces[piece_of[s / 3]].apex = skin_point(skin, side_from(skin, s));
    for (Index s = 0; s < skin->sides.count; s += 3) {
        SkinPiece *piece = &pieces[piece_of[s / 3]];
        piece->volume +=
            dot(side_area(skin, s), sub(skin_point(skin, side_from(skin, s)), piece->apex)) / 6;
    }
    return (SkinPieces){count, pieces, piece_of};
}

// Goes round both vertices at once, and so only as far as the one with fewer sides.
Index skin_find_side(const Skin *skin, Index from, Index to) {
    Index back = skin->vertices.items[to].side;
    FOR_FAN(side, skin, skin->vertices.items[from].side) {
        if (side_to(skin, side) == to)
            return side;
        if (side_to(skin, back) == from)
            return side_twin(skin, back);
        back = side_after(skin, back);
        if (back == skin->vertices.items[to].side)
            break;
    }
    return NONE;
}

// Writes a side, and tells its twin and its vertex.
static void put_side(Skin *skin, Index s, Side side) {
    skin->sides.items[s] = side;
    skin->sides.items[side.twin].twin = s;
    skin->vertices.items[side.from].side = s;
}

// Ends a side at the new vertex. The rest of it is the first side of the triangle from `added`.
static void halve_triangle(Skin *skin, Index s, Index middle, Index added, Index other_added) {
    const Side whole = skin->sides.items[s], moved = skin->sides.items[next_side(s)];
    put_side(skin, added + 1, moved);
    put_side(skin, added + 2, (Side){side_apex(skin, s), next_side(s), whole.patch, NONE});
    put_side(skin, next_side(s), (Side){middle, added + 2, whole.patch, NONE});
    skin->sides.items[added] = (Side){middle, whole.twin, whole.patch, whole.curve};
    skin->sides.items[s].twin = other_added;
}

Index skin_split(Skin *skin, Index side, Vec3 point) {
    const Index twin = side_twin(skin, side), added = skin->sides.count;
    const Index middle = skin->vertices.count;
    const double size = (skin->vertices.items[side_from(skin, side)].size +
                         skin->vertices.items[side_to(skin, side)].size) /
                        2;
    *APPEND(skin->scope, skin->vertices) =
        (SkinVertex){point, size, NONE, is_on_curve(skin, side) ? ON_CURVE : ON_PATCH};
    for (int k = 0; k < 6; k++)
        (void)APPEND(skin->scope, skin->sides);
    halve_triangle(skin, side, middle, added, added + 3);
    halve_triangle(skin, twin, middle, added + 3, added);
    return middle;
}

bool skin_can_flip(const Skin *skin, Index side) {
    const Index left = side_apex(skin, side), right = side_apex(skin, side_twin(skin, side));
    return !is_on_curve(skin, side) && left != right && skin_find_side(skin, left, right) == NONE;
}

void skin_flip(Skin *skin, Index side) {
    const Index twin = side_twin(skin, side), patch = skin->sides.items[twin].patch;
    const Index places[4] = {next_side(side), previous_side(side), next_side(twin),
                             previous_side(twin)};
    Side rim[4];
    for (int k = 0; k < 4; k++) {
        rim[k] = skin->sides.items[places[k]];
        rim[k].patch = patch;
    }
    for (int k = 0; k < 4; k++)
        put_side(skin, places[k], rim[(k + 1) % 4]);
    put_side(skin, side, (Side){rim[3].from, twin, patch, NONE});
    put_side(skin, twin, (Side){rim[1].from, side, patch, NONE});
}

// The ends may share no neighbour but the two apexes (Dey, Edelsbrunner, Guha and Nekhayev 1999),
// and no two curves may fall together.
bool skin_can_collapse(const Skin *skin, Index side) {
    const Index twin = side_twin(skin, side), kept = side_to(skin, side);
    int shared = 0, valence = 0;
    FOR_FAN(spoke, skin, side) {
        valence++;
        shared += spoke != side && skin_find_side(skin, side_to(skin, spoke), kept) != NONE;
    }
    const bool is_tetrahedron =
        valence == 3 && side_after(skin, side_after(skin, side_after(skin, twin))) == twin;
    return shared == 2 && !is_tetrahedron &&
           !(is_on_curve(skin, next_side(side)) && is_on_curve(skin, previous_side(side))) &&
           !(is_on_curve(skin, next_side(twin)) && is_on_curve(skin, previous_side(twin)));
}

// Joins what lay beyond the triangle's two other sides.
static void drop_triangle(Skin *skin, Index side) {
    Side *sides = skin->sides.items;
    const Index one = sides[next_side(side)].twin, other = sides[previous_side(side)].twin;
    const Index curve = is_on_curve(skin, one) ? sides[one].curve : sides[other].curve;
    put_side(skin, one, (Side){sides[one].from, other, sides[one].patch, curve});
    put_side(skin, other, (Side){sides[other].from, one, sides[other].patch, curve});
    sides[side].from = sides[next_side(side)].from = sides[previous_side(side)].from = NONE;
}

void skin_collapse(Skin *skin, Index side) {
    const Index gone = side_from(skin, side), kept = side_to(skin, side);
    FOR_FAN(spoke, skin, side) {
        skin->sides.items[spoke].from = kept;
    }
    drop_triangle(skin, side_twin(skin, side));
    drop_triangle(skin, side);
    skin->vertices.items[gone].side = NONE;
}
