#include "mesh/winding.h"

#include "geometry/triangles.h"

// Below this share of its diagonal cubed, a sheet's volume is round-off: a pillow not yet filled.
static const double NO_VOLUME = 1e-12;

typedef struct {
    int count;
    Index triangle[3];
    bool clashes[3]; // whether the two are wound against each other
} Neighbours;

static Neighbours *find_neighbours(Scope *scope, const Mesh *mesh, const Simplices *edges) {
    Neighbours *all = NEW(scope, Neighbours, mesh->cells[TRIANGLES].count);
    for (Index e = 0; e < edges->count; e++) {
        if (simplex_cell_count(edges, e) != 2)
            continue;
        const Index *pair = &edges->cells[edges->first_cell[e]];
        const bool clashes =
            triangle_runs_along(cell_corners(mesh, TRIANGLES, pair[1]), &edges->corners[2 * e]);
        for (int side = 0; side < 2; side++) {
            Neighbours *own = &all[pair[side]];
            own->triangle[own->count] = pair[1 - side];
            own->clashes[own->count++] = clashes;
        }
    }
    return all;
}

// Lists the sheet of members[0] in `members`, and marks those wound against that first one.
static Sheet flood_sheet(Winding *winding, const Neighbours *neighbours, Index *members) {
    Sheet sheet = {.triangle_count = 1, .orientable = true, .bounds = empty_bounds()};
    winding->sheet[members[0]] = winding->sheet_count;
    for (Index i = 0; i < sheet.triangle_count; i++) {
        const Neighbours *around = &neighbours[members[i]];
        for (int k = 0; k < around->count; k++) {
            const Index other = around->triangle[k];
            const bool dissents = winding->dissents[members[i]] != around->clashes[k];
            if (winding->sheet[other] < 0) {
                winding->sheet[other] = winding->sheet_count;
                winding->dissents[other] = dissents;
                members[sheet.triangle_count++] = other;
            } else if (winding->dissents[other] != dissents) {
                sheet.orientable = false;
            }
        }
    }
    sheet.closed = sheet.orientable;
    return sheet;
}

static void side_with_majority(const Sheet *sheet, const Index *members, bool *dissents) {
    Index against_first = 0;
    for (Index i = 0; i < sheet->triangle_count; i++)
        against_first += dissents[members[i]];
    const bool first_dissents = 2 * against_first > sheet->triangle_count;
    for (Index i = 0; i < sheet->triangle_count; i++)
        dissents[members[i]] = sheet->orientable && dissents[members[i]] != first_dissents;
}

static void measure_sheet(Sheet *sheet, const Mesh *mesh, const Index *members,
                          const bool *dissents) {
    const Index apex = cell_corners(mesh, TRIANGLES, members[0])[0];
    for (Index i = 0; i < sheet->triangle_count; i++) {
        const Index *corners = cell_corners(mesh, TRIANGLES, members[i]);
        const Index cone[] = {apex, corners[0], corners[1], corners[2]};
        sheet->volume += (dissents[members[i]] ? -1 : 1) * simplex_size(mesh->points, cone, TETS);
        for (int k = 0; k < 3; k++)
            bounds_include(&sheet->bounds, mesh->points[corners[k]]);
    }
}

// An edge is on the rim of a sheet unless as many of its triangles run along it as against it.
static void find_rims(Scope *scope, Winding *winding, const Mesh *mesh, const Simplices *edges) {
    Index *balance = NEW(scope, Index, winding->sheet_count);
    for (Index e = 0; e < edges->count; e++) {
        for (Index k = edges->first_cell[e]; k < edges->first_cell[e + 1]; k++) {
            const Index t = edges->cells[k];
            const bool along = triangle_runs_along(cell_corners(mesh, TRIANGLES, t),
                                                   &edges->corners[2 * e]) != winding->dissents[t];
            balance[winding->sheet[t]] += along ? 1 : -1;
        }
        for (Index k = edges->first_cell[e]; k < edges->first_cell[e + 1]; k++) {
            const Index p = winding->sheet[edges->cells[k]];
            if (balance[p] != 0)
                winding->sheets[p].closed = false;
            balance[p] = 0;
        }
    }
}

Winding mesh_winding(Scope *scope, const Mesh *mesh, const Simplices *edges) {
    const Index count = mesh->cells[TRIANGLES].count;
    Winding winding = {.sheets = NEW(scope, Sheet, count),
                       .sheet = NEW(scope, Index, count),
                       .dissents = NEW(scope, bool, count)};
    for (Index t = 0; t < count; t++)
        winding.sheet[t] = -1;

    Scope *scratch = scope_open(scope);
    const Neighbours *neighbours = find_neighbours(scratch, mesh, edges);
    Index *members = NEW(scratch, Index, count);
    for (Index seed = 0; seed < count; seed++) {
        if (winding.sheet[seed] >= 0)
            continue;
        members[0] = seed;
        Sheet *sheet = &winding.sheets[winding.sheet_count];
        *sheet = flood_sheet(&winding, neighbours, members);
        side_with_majority(sheet, members, winding.dissents);
        measure_sheet(sheet, mesh, members, winding.dissents);
        winding.sheet_count++;
    }
    find_rims(scratch, &winding, mesh, edges);
    scope_close(scratch);
    return winding;
}

bool sheet_is_inside_out(const Sheet *sheet) {
    return sheet->closed && sheet->volume < -NO_VOLUME * pow(bounds_diagonal(sheet->bounds), 3);
}
