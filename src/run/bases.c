#include "run/bases.h"

#include "base/cache.h"
#include "base/noise.h"
#include "model/reduced/loads.h"
#include "model/reduced/reduced.h"
#include "model/reduced/term.h"
#include "solve/modes/basis.h"
#include "solve/modes/strain_products.h"

#include <inttypes.h>
#include <unistd.h>

// To be raised whenever the same inputs would give another basis.
enum { METHOD_VERSION = 1 };

static uint64_t hash_numbers(uint64_t hash, const void *numbers, size_t count) {
    return hash_bytes(hash, numbers, count * sizeof(double));
}

static uint64_t vertex_seed(const Model *model, const Body *body, Index node) {
    return scramble((uint64_t)body->piece.vertex_id[model->vertex_of[node]]);
}

static uint64_t hash_cell(const Body *body, Index cell) {
    const Material *material = body_material(body, body->region[cell]);
    const Moduli moduli = material->model->moduli(material->parameters);
    uint64_t hash =
        hash_numbers(material->model->small_turns,
                     (double[]){moduli.mu, moduli.lambda, body_bulk(body, cell).density}, 3);
    Index vertices[CURVED_TET_NODES];
    for (int n = piece_cell_nodes(&body->piece, cell, vertices) - 1; n >= 0; n--)
        hash = scramble(hash + (uint64_t)body->piece.vertex_id[vertices[n]]);
    return hash;
}

// It does not depend on the partition.
static uint64_t hash_inputs(const Model *model, const Body *body) {
    uint64_t sum = 0;
    for (Index node = body->first_node; node < body->end_node; node++)
        sum += hash_numbers(vertex_seed(model, body, node), &model->rest[node], 3);
    for (Index cell = 0; cell < piece_cell_count(&body->piece); cell++)
        if (piece_cell_owner(&body->piece, cell) == model->team->rank)
            sum += hash_cell(body, cell);
    for (Index h = 0; h < body->reduction->roots.count; h++) {
        const Hold *root = &body->reduction->roots.items[h];
        const uint64_t seed = vertex_seed(model, body, root->node) + (root->count > 0);
        sum += hash_numbers(seed, &root->freedom, 9);
    }
    const SceneReduce *given = &body->scene->reduce;
    return hash_numbers(team_wrapped_total(model->team, sum),
                        (double[]){METHOD_VERSION, given->modes, given->derivatives}, 3);
}

static uint64_t hash_basis(const Model *model, const Body *body) {
    uint64_t sum = 0;
    for (Index node = body->first_node; node < body->end_node; node++)
        sum += hash_numbers(vertex_seed(model, body, node), vertex_basis(body, node),
                            3 * (size_t)body->reduction->size);
    return team_wrapped_total(model->team, sum);
}

typedef struct {
    Scope *scope;
    const Model *model;
    const Body *body;
    const char *folder, *path;
    double *products; // of the rank's own parts
} Entry;

// NULL for no cache.
static const char *folder_of_bases(Scope *scope, const SceneReduce *given) {
    return given->cache || !given->is_cached ? given->cache : cache_folder(scope, "bases");
}

static const Registry *contents_of(const Entry *entry) {
    const Model *model = entry->model;
    const Body *body = entry->body;
    const int size = body->reduction->size, rows = tensor_count(size);
    LIST(GlobalId) ids = {0};
    EACH_PART_HERE (model, body, p)
        for (int row = 0; row < rows; row++)
            *APPEND(entry->scope, ids) = (GlobalId)rows * p + row;
    const Slab slab =
        slab_create(entry->scope, model->team, (GlobalId)rows * body->piece.component_total,
                    ids.items, ids.count);
    Registry *registry = registry_create(entry->scope, model->team);
    keep_rows(registry, "basis", &model->vertex_slabs[body - model->bodies],
              (RowShape){NUMBER_DOUBLE, {size, 3}}, body->reduction->basis);
    keep_rows(registry, "products", COPY(entry->scope, &slab, 1), (RowShape){NUMBER_DOUBLE, {rows}},
              entry->products);
    return registry;
}

typedef struct {
    const Entry *entry;
    const StoredFile *file;
} Opening;

static void open_file(void *argument) {
    Opening *opening = argument;
    const Entry *entry = opening->entry;
    opening->file = stored_open(entry->scope, entry->path);
    if (!stored_has(opening->file, "basis") || !stored_has(opening->file, "products"))
        fail_input(entry->scope, (Place){entry->path}, "it is no basis of Pliant's");
}

static void read_entry(void *argument) {
    Entry *entry = argument;
    Opening opening = {entry};
    team_attempt(entry->model->team, entry->scope, open_file, &opening);
    const size_t rows = (size_t)tensor_count(entry->body->reduction->size);
    const size_t parts = (size_t)(entry->body->end_of_points - entry->body->end_node) / MASSES;
    entry->products = NEW(entry->scope, double, parts *rows *rows);
    registry_read(contents_of(entry), opening.file);
}

static bool is_in_cache(Entry *entry) {
    if (!entry->folder || team_any(entry->model->team, access(entry->path, R_OK) != 0))
        return false;
    const Outcome outcome = attempt(entry->scope, read_entry, entry);
    if (outcome == SYSTEM_FAULT)
        fail_again(entry->scope);
    if (outcome != SUCCESS)
        warn(entry->scope, "%s; making it anew", recover(entry->scope));
    return outcome == SUCCESS;
}

static void write_entry(Entry *entry) {
    const Team *team = entry->model->team;
    if (FIRST_RANK_SEES(team, !cache_prepare(entry->scope, entry->folder)) ||
        team_any(team, access(entry->folder, W_OK) != 0)) {
        warn(entry->scope,
             "cannot write to %s, so the basis is not kept; set bodies.%s.reduce.cache",
             entry->folder, entry->body->scene->name);
        return;
    }
    const char *own = cache_draft(entry->scope, entry->path, team_wrapped_total(team, cache_job()));
    ParallelFile *file = file_create_checked(entry->scope, team, own);
    registry_write(contents_of(entry), file);
    file_commit(file);
    if (team->rank == 0)
        cache_publish(own, entry->path);
}

static void set_forces(const Model *model, const Body *body, const double *products) {
    Reduction *reduction = body->reduction;
    const size_t rows = (size_t)tensor_count(reduction->size);
    if (reduction->forces_scope)
        scope_close(reduction->forces_scope);
    reduction->forces_scope = scope_open(model->scope);
    EACH_PART_HERE (model, body, p) {
        reduced_set_forces(body, p, products);
        products += rows * rows;
    }
    reduction->basis_hash = hash_basis(model, body);
}

static void provide(const Model *model, const Body *body) {
    Scope *scratch = scope_open(model->scope);
    const char *name = body->scene->name;
    Entry entry = {scratch, model, body, folder_of_bases(scratch, &body->scene->reduce)};
    entry.path = scope_format(scratch, "%s/%016" PRIx64 ".h5", entry.folder ? entry.folder : "",
                              hash_inputs(model, body));
    if (is_in_cache(&entry)) {
        note(scratch, "%s: read the cached basis %s", name, entry.path);
    } else {
        note(scratch, "%s: making a basis of %d modes", name, body->reduction->size);
        for (Index part = 0; part < body->piece.component_total; part++)
            make_basis(model, body, part);
        entry.products = strain_products(scratch, model, body);
        if (entry.folder)
            write_entry(&entry);
    }
    set_forces(model, body, entry.products);
    scope_close(scratch);
}

void provide_bases(const Model *model) {
    EACH_REDUCED (model, body)
        provide(model, body);
    reduced_set_stiffness(model);
    reduced_sum_loads(model);
}

void follow_stored_bases(const Model *model) {
    EACH_REDUCED (model, body) {
        if (hash_basis(model, body) == body->reduction->basis_hash)
            continue;
        Scope *scratch = scope_open(model->scope);
        set_forces(model, body, strain_products(scratch, model, body));
        scope_close(scratch);
    }
    reduced_set_stiffness(model);
    reduced_sum_loads(model);
}
