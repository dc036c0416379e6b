// A rank makes its share of a box without a message, so one process can play any of very many.
#include "check.h"

#include "parallel/generated.h"

static Piece share_of(Scope *scope, const int cells[3], int rank, int ranks) {
    const MeshSource source = {.kind = MESH_BOX,
                               .max = vec3(cells[0], cells[1], cells[2]),
                               .cells = {cells[0], cells[1], cells[2]},
                               .transform = identity_transform()};
    double *marks = NEW(scope, double, ranks + 1);
    for (int r = 0; r <= ranks; r++)
        marks[r] = (double)r / ranks;
    return piece_generate(scope, &(Team){.rank = rank, .size = ranks}, &source, marks, 0, 1);
}

static void ids_pass_32_bits(Scope *scope, int rank) {
    enum { RANKS = 300007 };
    const Piece piece = share_of(scope, (int[]){2000, 2000, 2000}, rank, RANKS);
    CHECK(piece.vertex_total == 8012006001 && piece.cell_total == 48000000000);
    Index owned = 0;
    for (Index v = 0; v < piece.mesh.vertex_count; v++) {
        const Vec3 at = piece.mesh.points[v];
        CHECK((double)piece.vertex_id[v] == at.x + 2001 * (at.y + 2001 * at.z));
        owned += piece.owner[v] == rank;
    }
    for (Index cell = 0; cell < piece_cell_count(&piece); cell++) {
        const Vec3 at = piece.mesh.points[piece_cell(&piece, cell)[0]];
        CHECK(piece.cell_id[cell] / 6 == (GlobalId)(at.x + 2000 * (at.y + 2000 * at.z)));
    }
    // A cube of 30 vertices each way has half a layer more at each face of the box, and 31³ cells.
    CHECK_NEAR(owned / (8e9 / RANKS), 1, 0.06);
    CHECK(piece_cell_count(&piece) < 1.15 * 48e9 / RANKS);
}

static void ranks_agree_on_one_owner_for_each_vertex(Scope *scope, const int cells[3], int ranks) {
    const Index count = (cells[0] + 1) * (cells[1] + 1) * (cells[2] + 1);
    int *owner = NEW(scope, int, count), *claims = NEW(scope, int, count); // owners from 1
    for (int rank = 0; rank < ranks; rank++) {
        const Piece piece = share_of(scope, cells, rank, ranks);
        for (Index v = 0; v < piece.mesh.vertex_count; v++) {
            const GlobalId id = piece.vertex_id[v];
            CHECK(owner[id] == 0 || owner[id] == piece.owner[v] + 1);
            owner[id] = piece.owner[v] + 1;
            claims[id] += piece.owner[v] == rank;
        }
    }
    for (Index id = 0; id < count; id++)
        CHECK(claims[id] == 1);
}

static void all(void *scope) {
    ids_pass_32_bits(scope, 171717);
    ids_pass_32_bits(scope, 300006);
    static const int shapes[][3] = {{1, 1, 1}, {1, 40, 1}, {9, 1, 14}, {8, 7, 6}};
    for (int s = 0; s < COUNT_OF(shapes); s++)
        for (int ranks = 1; ranks < 100; ranks += 1 + ranks / 3)
            ranks_agree_on_one_owner_for_each_vertex(scope, shapes[s], ranks);
}

int main(void) {
    return run_tests(all);
}
