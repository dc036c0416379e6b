// An entry is a checksum, a mesh, and the warnings that the mesher gave, each ended by a zero.
#include "meshing/cache.h"

#include "base/cache.h"
#include "base/noise.h"
#include "base/timer.h"
#include "mesh/formats/formats.h"
#include "meshing/result.h"

#include <inttypes.h>
#include <unistd.h>

enum { LAYOUT = 1 }; // rises with any change to that of an entry
enum { SECONDS_BETWEEN_NOTES = 5 };

// Bytes that are being packed or unpacked. Without `data`, packing only counts them.
typedef struct {
    Scope *scope;
    bool unpacks;
    char *data;
    size_t at;
} Tape;

static void transfer(Tape *tape, void *items, size_t size) {
    if (tape->data && size > 0)
        memcpy(tape->unpacks ? items : tape->data + tape->at,
               tape->unpacks ? tape->data + tape->at : items, size);
    tape->at += size;
}

// With its count before it. Gives the array, which is new if unpacked.
static void *transfer_array(Tape *tape, void *items, Index *count, size_t size) {
    transfer(tape, count, sizeof *count);
    if (tape->unpacks)
        items = scope_allocate(tape->scope, (size_t)*count, size);
    transfer(tape, items, (size_t)*count * size);
    return items;
}

// All that the mesher reads or makes.
static void transfer_mesh(Tape *tape, Mesh *mesh) {
    mesh->points = transfer_array(tape, mesh->points, &mesh->vertex_count, sizeof(Vec3));
    for (size_t d = 0; d < DIMENSIONS; d++) {
        Cells *cells = &mesh->cells[d];
        cells->corners =
            transfer_array(tape, cells->corners, &cells->count, (d + 1) * sizeof(Index));
    }
    transfer(tape, &mesh->group_count, sizeof mesh->group_count);
    if (tape->unpacks)
        mesh->groups = NEW(tape->scope, Group, mesh->group_count);
    for (int g = 0; g < mesh->group_count; g++) {
        Group *group = &mesh->groups[g];
        Index size = group->name ? (Index)strlen(group->name) + 1 : 0;
        group->name = transfer_array(tape, (char *)group->name, &size, 1);
        for (int d = 0; d < DIMENSIONS; d++)
            group->cells[d] =
                transfer_array(tape, group->cells[d], &group->count[d], sizeof(Index));
    }
}

typedef LIST(char) Lines;

static uint64_t checksum(uint64_t key, Bytes entry) {
    return hash_bytes(key + entry.size, entry.data + sizeof key, entry.size - sizeof key);
}

static Bytes pack(Scope *scope, uint64_t key, Mesh mesh, Lines warnings) {
    Tape counter = {.at = sizeof key};
    transfer_mesh(&counter, &mesh);
    Tape tape = {.data = NEW(scope, char, counter.at + (size_t)warnings.count), .at = sizeof key};
    transfer_mesh(&tape, &mesh);
    transfer(&tape, warnings.items, (size_t)warnings.count);
    const Bytes entry = {tape.data, tape.at};
    memcpy(tape.data, &(uint64_t){checksum(key, entry)}, sizeof key);
    return entry;
}

static Mesh unpack(Scope *scope, Bytes entry, const char *path, bool repeats_warnings) {
    Tape tape = {scope, true, (char *)entry.data, sizeof(uint64_t)};
    Mesh mesh = {scope_format(scope, "the filling of %s", path)};
    transfer_mesh(&tape, &mesh);
    number_from_one(scope, &mesh);
    for (; repeats_warnings && tape.at < entry.size; tape.at += strlen(tape.data + tape.at) + 1)
        warn(scope, "%s", tape.data + tape.at);
    return mesh;
}

typedef struct {
    Scope *scope;
    const FillRequest *request;
    int threads;
    Place mention;
    Mesh mesh; // the surface, and then its filling
    uint64_t key;
    const char *folder, *path;
    Bytes entry;

    const char *body_name;
    double noted_at;
    Lines warnings;
    void (*log)(void *user, LogLevel level, const char *line);
    void *user;
} Job;

static uint64_t key_of(const Job *job) {
    const FillRequest *request = job->request;
    const double numbers[] = {
        LAYOUT,       FILL_METHOD, request->vertices, request->gradation, request->crease_degrees,
        request->seed};
    Scope *scratch = scope_open(job->scope);
    const uint64_t seed = hash_bytes(0, numbers, sizeof numbers);
    const uint64_t key = checksum(seed, pack(scratch, seed, job->mesh, (Lines){0}));
    scope_close(scratch);
    return key;
}

static void read_entry(void *argument) {
    Job *job = argument;
    const Bytes entry = job->entry = read_file(job->scope, job->path, LIMIT_MESH_BYTES, (Place){0});
    if (entry.size < sizeof job->key ||
        memcmp(entry.data, &(uint64_t){checksum(job->key, entry)}, sizeof job->key) != 0)
        fail_input(job->scope, (Place){job->path}, "the cached mesh is damaged");
}

static bool is_in_cache(Job *job) {
    if (!job->folder || access(job->path, F_OK) != 0)
        return false;
    const Outcome outcome = attempt(job->scope, read_entry, job);
    if (outcome != SUCCESS)
        warn(job->scope, "%s; making it anew", recover(job->scope));
    return outcome == SUCCESS;
}

static void overhear(void *user, LogLevel level, const char *line) {
    Job *job = user;
    for (size_t k = 0, size = strlen(line) + 1; level == LOG_WARNING && k < size; k++)
        *APPEND(job->scope, job->warnings) = line[k];
    if (job->log)
        job->log(job->user, level, line);
}

static void note_progress(void *context, const char *stage, double share) {
    Job *job = context;
    if (wall_time() - job->noted_at < SECONDS_BETWEEN_NOTES)
        return;
    job->noted_at = wall_time();
    note(job->scope, "%s: %s: %.0f %%", job->body_name, stage, 100 * share);
}

static void fill(void *argument) {
    Job *job = argument;
    const FillWork work = {job->threads, note_progress, job};
    const Filling filling = fill_surface(job->scope, &job->mesh, job->request, &work, job->mention);
    job->mesh = filling.mesh;
}

static void make_entry(Job *job) {
    Diagnostics *diagnostics = scope_diagnostics(job->scope);
    job->log = diagnostics->log;
    job->user = diagnostics->user;
    diagnostics->log = overhear;
    diagnostics->user = job;
    const Outcome outcome = attempt(job->scope, fill, job);
    diagnostics->log = job->log;
    diagnostics->user = job->user;
    if (outcome != SUCCESS)
        fail_again(job->scope);
    job->entry = pack(job->scope, job->key, job->mesh, job->warnings);
}

static bool write_entry(const Job *job) {
    const char *draft = cache_draft(job->scope, job->path, cache_job());
    FILE *stream = cache_prepare(job->scope, job->folder) ? fopen(draft, "wb") : NULL;
    if (!stream)
        return false;
    const bool is_whole = fwrite(job->entry.data, 1, job->entry.size, stream) == job->entry.size;
    if (fclose(stream) == 0 && is_whole)
        return cache_publish(draft, job->path);
    unlink(draft);
    return false;
}

Mesh fill_or_reuse(Scope *scope, const char *path, const FillRequest *request, int threads,
                   const char *body_name, Place mention) {
    Scope *scratch = scope_open(scope);
    Job job = {scratch,
               request,
               threads,
               mention,
               mesh_read(scratch, path, mention),
               .body_name = body_name};
    job.key = key_of(&job);
    job.folder = cache_folder(scratch, "meshes");
    job.path =
        scope_format(scratch, "%s/%016" PRIx64 ".tets", job.folder ? job.folder : "", job.key);
    const bool is_cached = is_in_cache(&job);
    if (is_cached) {
        note(scope, "%s: read the cached mesh %s", body_name, job.path);
    } else {
        note(scope, "%s: meshing %s with %d vertices", body_name, path, request->vertices);
        const double start = job.noted_at = wall_time();
        make_entry(&job);
        note(scope, "%s: made %d tets in %.3g s", body_name, job.mesh.cells[TETS].count,
             wall_time() - start);
        if (job.folder && !write_entry(&job))
            warn(scope, "cannot write to %s, so the mesh is not kept; set XDG_CACHE_HOME",
                 job.folder);
    }
    const Mesh mesh = unpack(scope, job.entry, path, is_cached);
    scope_close(scratch);
    return mesh;
}
