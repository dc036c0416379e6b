#include "parallel/sharing.h"

#include "mesh/quality.h"
#include "mesh/refine.h"
#include "parallel/balance.h"
#include "parallel/generated.h"
#include "parallel/refinement.h"

#include <string.h>

// The scope for a piece that is to be made finer so many more times, which finish_piece() closes.
static Scope *home_for(Scope *scope, int times) {
    return times > 0 ? scope_open(scope) : scope;
}

static Piece finish_piece(Scope *scope, const Team *team, Scope *home, Piece piece, Route route) {
    for (int left = route.levels + route.raises; left > 0; left--) {
        Scope *next = home_for(scope, left - 1);
        piece = (left == 1 && route.raises ? piece_raise : piece_refine)(next, team, &piece);
        scope_close(home);
        home = next;
    }
    return piece;
}

static double work_of_cell(const Piece *piece) {
    return cell_work(piece->dimension, piece_is_quadratic(piece));
}

// With each cell shared equally among the owners of its corners.
static double owned_work(const Piece *piece, int rank) {
    const Cells *cells = &piece->mesh.cells[piece->dimension];
    Index corners = 0;
    for (Index k = 0; k < (piece->dimension + 1) * cells->count; k++)
        corners += piece->owner[cells->corners[k]] == rank;
    return corners * work_of_cell(piece) / (piece->dimension + 1);
}

// Gives the work that this rank has from them.
static double send_meshes(Scope *scope, const Team *team, const Plan *plan, Piece *pieces) {
    const int *owner = plan->owner;
    double work = 0;
    for (int b = 0; b < plan->count; b++) {
        if (plan->routes[b].kind != SENT)
            continue;
        const Mesh *whole = team->rank == 0 ? &plan->meshes[b] : NULL;
        Scope *home = home_for(scope, plan->routes[b].levels + plan->routes[b].raises);
        const Piece coarse = piece_distribute(home, team, whole, owner);
        pieces[b] = finish_piece(scope, team, home, coarse, plan->routes[b]);
        work += owned_work(&pieces[b], team->rank);
        if (whole)
            owner += whole->vertex_count;
    }
    return work;
}

static double work_by(const Plan *plan, RouteKind kind) {
    double work = 0;
    for (int b = 0; b < plan->count; b++)
        work += plan->routes[b].kind == kind ? plan->routes[b].work : 0;
    return work;
}

// Divides the line from 0 to 1 by the room that each rank has: r gets marks[r] to marks[r + 1].
static const double *mark_shares(Scope *scope, const Team *team, double room) {
    double *marks = NEW(scope, double, team->size + 1);
    MPI_Allgather(&room, 1, MPI_DOUBLE, marks + 1, 1, MPI_DOUBLE, team->comm);
    for (int r = 1; r <= team->size; r++)
        marks[r] = marks[r - 1] + fmax(marks[r], 0);
    for (int r = 1; r <= team->size; r++)
        marks[r] /= marks[team->size];
    return marks;
}

static void generate_meshes(Scope *scope, const Team *team, const Plan *plan, double room,
                            Piece *pieces) {
    const double *marks = mark_shares(scope, team, room), line = work_by(plan, LINED_UP);
    double lined_up = 0;
    for (int b = 0; b < plan->count; b++) {
        const Route *route = &plan->routes[b];
        if (route->kind == SENT)
            continue;
        double begin = 0, end = 1;
        if (route->kind == LINED_UP) {
            begin = lined_up / line;
            lined_up += route->work;
            end = lined_up / line;
        }
        Scope *home = home_for(scope, route->levels + route->raises);
        Piece coarse = piece_generate(home, team, plan->requests[b].source, marks, begin, end);
        if (route->levels > 0)
            mesh_choose_diagonals(&coarse.mesh);
        pieces[b] = finish_piece(scope, team, home, coarse, *route);
    }
}

// This rank's vertices or the work of its cells, whichever is more against the ranks' mean.
static double measure_load(const Team *team, const Piece *pieces, int count) {
    double vertices = 0, work = 0;
    for (const Piece *piece = pieces; piece < pieces + count; piece++) {
        for (Index v = 0; v < piece->mesh.vertex_count; v++)
            vertices += piece->owner[v] == team->rank;
        work += piece_cell_count(piece) * work_of_cell(piece);
    }
    double totals[2] = {vertices, work};
    team_sum(team, totals, 2);
    return team->size * fmax(vertices / totals[0], work / totals[1]);
}

// Brings each rank from the work that it has up to an even share. Where shares are so small that
// their ghost cells upset the balance, it tries again with less for the busiest, while that helps.
static void fill_up(Scope *scope, const Team *team, const Plan *plan, double work, Piece *pieces) {
    enum { MOST_TRIES = 4 };
    const double even_enough = 1.03;
    const double generated = work_by(plan, LINED_UP) + work_by(plan, SPREAD_OUT);
    const double share = (generated + work_by(plan, SENT)) / team->size;
    double room = share - work, least = INFINITY;
    Scope *kept = scope_open(scope);
    for (int tries = 0; generated > 0 && tries < MOST_TRIES && least > even_enough; tries++) {
        Scope *trying = scope_open(scope);
        Piece *trial = COPY(trying, pieces, plan->count);
        generate_meshes(trying, team, plan, room, trial);
        const double load = measure_load(team, trial, plan->count);
        double worst = load;
        team_max(team, &worst, 1);
        if (worst >= least) {
            scope_close(trying);
            return;
        }
        memcpy(pieces, trial, (size_t)plan->count * sizeof *pieces);
        scope_close(kept);
        kept = trying;
        least = worst;
        room += share * (team_total(team, load) / team->size - load);
    }
}

// For the cells that rank 0 has not seen.
static void refuse_flat_cells(Scope *scope, const Team *team, const Piece *piece,
                              const MeshSource *source) {
    Index cell = 0;
    while (cell < piece_cell_count(piece) &&
           !simplex_is_flat(piece->mesh.points, piece_cell(piece, cell), piece->dimension))
        cell++;
    if (cell < piece_cell_count(piece))
        complain(scope, piece->cell_id[cell], source->place,
                 "%s%s, is flat; give the cells a size that the coordinates can resolve, and "
                 "check the transform%s",
                 source->refine > 0 ? "a part of " : "", describe_cell(scope, &piece->mesh, cell),
                 source->refine > 0 ? " and `refine`" : "");
    team_agree(team, scope);
}

Piece *share_meshes(Scope *scope, const Team *team, const MeshRequest *requests, int count) {
    Piece *pieces = NEW(scope, Piece, count);
    Scope *planning = scope_open(scope);
    const Plan whole = plan_routes(planning, team, requests, count);
    const double work = send_meshes(scope, team, &whole, pieces);
    const Plan rest = {requests, count, COPY(scope, whole.routes, count)};
    scope_close(planning);
    fill_up(scope, team, &rest, work, pieces);
    for (int b = 0; b < count; b++)
        if (rest.routes[b].kind != SENT || requests[b].source->refine > 0)
            refuse_flat_cells(scope, team, &pieces[b], requests[b].source);
    return pieces;
}
