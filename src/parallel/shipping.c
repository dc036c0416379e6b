#include "parallel/shipping.h"

#include "parallel/delivery.h"

#include <string.h>

// One end of a transfer from rank 0. The same code runs at both ends.
typedef struct {
    Scope *scope;
    const Team *team;
    int receiver;
} Channel;

// Sends `items`, or receives new ones.
static void *carry(const Channel *channel, const void *items, Index count, size_t size) {
    const bool sending = channel->team->rank == 0;
    void *buffer = sending ? (void *)items : scope_allocate(channel->scope, (size_t)count, size);
    if (count == 0)
        return buffer;
    MPI_Datatype item = item_type(size);
    if (sending)
        MPI_Send(buffer, count, item, channel->receiver, 0, channel->team->comm);
    else
        MPI_Recv(buffer, count, item, 0, 0, channel->team->comm, MPI_STATUS_IGNORE);
    MPI_Type_free(&item);
    return buffer;
}

#define CARRY(channel, items, count) ((items) = carry(channel, items, count, sizeof *(items)))

static const char *carry_text(const Channel *channel, const char *text) {
    const Index size = channel->team->rank == 0 ? (Index)strlen(text) + 1 : 0;
    return carry(channel, text, *(Index *)carry(channel, &size, 1, sizeof size), 1);
}

// Each structure travels first, with its counts, and then what its pointers stood for.
static Piece carry_piece(const Channel *channel, const Piece *sent) {
    Piece piece = *(Piece *)carry(channel, sent, 1, sizeof(Piece));
    Mesh *mesh = &piece.mesh;
    mesh->source = carry_text(channel, mesh->source);
    CARRY(channel, mesh->points, mesh->vertex_count);
    CARRY(channel, mesh->input_id, mesh->vertex_count);
    CARRY(channel, piece.vertex_id, mesh->vertex_count);
    CARRY(channel, piece.owner, mesh->vertex_count);
    CARRY(channel, piece.component, mesh->vertex_count);
    CARRY(channel, piece.cell_id, piece_cell_count(&piece));
    if (mesh->uv)
        CARRY(channel, mesh->uv, piece_cell_count(&piece));
    if (mesh_is_quadratic(mesh))
        CARRY(channel, mesh->cells[TETS].mid_edges, TET_EDGES * piece_cell_count(&piece));
    CARRY(channel, mesh->groups, mesh->group_count);
    for (int g = 0; g < mesh->group_count; g++)
        mesh->groups[g].name = carry_text(channel, mesh->groups[g].name);
    for (int d = 0; d <= piece.dimension; d++) {
        CARRY(channel, mesh->cells[d].corners, (d + 1) * mesh->cells[d].count);
        CARRY(channel, mesh->cells[d].input_id, mesh->cells[d].count);
        for (int g = 0; g < mesh->group_count; g++)
            CARRY(channel, mesh->groups[g].cells[d], mesh->groups[g].count[d]);
    }
    return piece;
}

void piece_send(Scope *scope, const Team *team, int receiver, const Piece *piece) {
    carry_piece(&(Channel){scope, team, receiver}, piece);
}

Piece piece_receive(Scope *scope, const Team *team) {
    return carry_piece(&(Channel){scope, team, team->rank}, NULL);
}
