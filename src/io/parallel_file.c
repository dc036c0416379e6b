// Rank 0 alone lays a file out, and then all ranks open it with parallel HDF5 and fill in their
// rows. HDF5 1.10 can create a file on many ranks too, but leaves them waiting for each other if
// the disk fills while it writes the file's structure.
#include "io/parallel_file.h"

#include "io/text_file.h"
#include "parallel/delivery.h"

#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

typedef struct {
    Dataset dataset;
    const void *rows; // NULL once they are written
    const Slab *slab; // if they are still the rank's own, and not in order
    Checksum checksum;
} Content;

struct ParallelFile {
    Scope *scope;
    const Team *team;
    const char *path, *draft;
    bool shared; // if not, the other ranks send their rows to rank 0
    bool has_checksums;
    int descriptor; // of the draft once it is needed, or -1
    hid_t id, new_groups, new_dataset;
    LIST(Content) contents;
};

// Carrying on with a file after an error, even to close it, can crash or hang under MPI.
static _Noreturn void fail_to_write(const ParallelFile *file) {
    unlink(file->draft);
    fail_system(file->scope,
                "cannot write %s; check the free space, the quota, the limit on a file's size and "
                "the permissions",
                file->path);
}

static hid_t checked(const ParallelFile *file, hid_t result) {
    if (result < 0)
        fail_to_write(file);
    return result;
}

// On NFS, MPI-IO locks the file for each write: that takes the ranks in turn, or fails if the
// server refuses locks. And Open MPI's keeps scratch files where two lone ranks of one user
// collide.
static bool suits_mpi_io(const ParallelFile *file) {
    struct statfs system = {0};
    if (file->team->rank == 0)
        statfs(dirname(scope_format(file->scope, "%s", file->path)), &system);
    return file->team->size > 1 && !team_any(file->team, system.f_type == NFS_SUPER_MAGIC);
}

// Nobody else has the draft, so it needs no lock, which a cluster's file system may refuse.
static hid_t access_settings(const ParallelFile *file) {
    const hid_t settings = checked(file, H5Pcreate(H5P_FILE_ACCESS));
    checked(file, H5Pset_file_locking(settings, false, true));
    // From this format on, HDF5 keeps checksums of the file's own structure.
    checked(file, H5Pset_libver_bounds(settings, H5F_LIBVER_V18, H5F_LIBVER_V18));
    return settings;
}

// Without time stamps, a rerun writes the same bytes.
static hid_t timeless_settings(const ParallelFile *file, hid_t kind) {
    const hid_t settings = checked(file, H5Pcreate(kind));
    checked(file, H5Pset_obj_track_times(settings, false));
    return settings;
}

static void begin_layout(ParallelFile *file) {
    const hid_t creation = timeless_settings(file, H5P_FILE_CREATE), access = access_settings(file);
    file->id = checked(file, H5Fcreate(file->draft, H5F_ACC_TRUNC, creation, access));
    checked(file, H5Pclose(creation));
    checked(file, H5Pclose(access));
    file->new_groups = timeless_settings(file, H5P_GROUP_CREATE);
    file->new_dataset = timeless_settings(file, H5P_DATASET_CREATE);
    checked(file, H5Pset_alloc_time(file->new_dataset, H5D_ALLOC_TIME_EARLY));
    checked(file, H5Pset_fill_time(file->new_dataset, H5D_FILL_TIME_NEVER));
}

static void end_layout(const ParallelFile *file) {
    checked(file, H5Pclose(file->new_groups));
    checked(file, H5Pclose(file->new_dataset));
    checked(file, H5Fclose(file->id));
}

static void close_descriptor(void *resource) {
    const ParallelFile *file = resource;
    if (file->descriptor >= 0)
        close(file->descriptor);
}

ParallelFile *file_create(Scope *scope, const Team *team, const char *path) {
    scope = scope_open(scope);
    ParallelFile *file = NEW(scope, ParallelFile, 1);
    *file = (ParallelFile){scope, team, path, draft_name(scope, path), .descriptor = -1};
    scope_defer(scope, close_descriptor, file);
    file->shared = suits_mpi_io(file);
    H5Eset_auto(H5E_DEFAULT, NULL, NULL);
    if (team->rank == 0)
        begin_layout(file);
    return file;
}

ParallelFile *file_create_checked(Scope *scope, const Team *team, const char *path) {
    ParallelFile *file = file_create(scope, team, path);
    file->has_checksums = true;
    return file;
}

static void write_attribute(const ParallelFile *file, const char *object, const char *name,
                            hid_t type, const void *value) {
    if (file->team->rank > 0)
        return;
    const hid_t space = checked(file, H5Screate(H5S_SCALAR));
    const hid_t attribute = checked(file, H5Acreate_by_name(file->id, object, name, type, space,
                                                            H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    checked(file, H5Awrite(attribute, type, value));
    checked(file, H5Aclose(attribute));
    checked(file, H5Sclose(space));
}

void file_attribute(ParallelFile *file, const char *name, double value) {
    write_attribute(file, "/", name, H5T_NATIVE_DOUBLE, &value);
}

void file_integer_attribute(ParallelFile *file, const char *name, int64_t value) {
    write_attribute(file, "/", name, H5T_NATIVE_INT64, &value);
}

// h5py gives a string of variable length as text, and any other as bytes.
void file_label(ParallelFile *file, const char *group, const char *name, const char *text) {
    const hid_t type = checked(file, H5Tcopy(H5T_C_S1));
    checked(file, H5Tset_size(type, H5T_VARIABLE));
    write_attribute(file, group, name, type, (const void *)&text);
    checked(file, H5Tclose(type));
}

static void create_dataset(const ParallelFile *file, const Dataset *dataset) {
    char *name = scope_format(file->scope, "%s", dataset->name);
    for (char *slash = name; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (!checked(file, H5Lexists(file->id, name, H5P_DEFAULT)))
            checked(file, H5Gclose(H5Gcreate(file->id, name, H5P_DEFAULT, file->new_groups,
                                             H5P_DEFAULT)));
    }
    const hid_t whole = checked(file, rows_space(dataset->shape, dataset->total));
    checked(file, H5Dclose(H5Dcreate(file->id, name, native_type(dataset->shape.type), whole,
                                     H5P_DEFAULT, file->new_dataset, H5P_DEFAULT)));
    checked(file, H5Sclose(whole));
}

// Has the disk work on these rows while the next are gathered. It is only a hint: the sync at the
// end makes them safe, and reports what failed.
static void start_writeback(ParallelFile *file, hid_t opened, const Dataset *dataset) {
    enum { WORTHWHILE_BYTES = 1 << 18 };
    const size_t size = row_size(dataset->shape), bytes = size * (size_t)dataset->count;
    if (bytes < WORTHWHILE_BYTES)
        return;
    if (file->descriptor < 0)
        file->descriptor = open(file->draft, O_RDONLY | O_CLOEXEC);
    // Whole pages only, since a write to one that is on its way may have to wait.
    const off_t page = sysconf(_SC_PAGESIZE);
    const off_t begin = (off_t)(H5Dget_offset(opened) + size * (size_t)dataset->first);
    const off_t from = (begin + page - 1) / page * page, to = (begin + (off_t)bytes) / page * page;
    sync_file_range(file->descriptor, from, to - from, SYNC_FILE_RANGE_WRITE);
}

// One contiguous write, which needs no lock, and an independent one: when the disk fills in a
// collective write, Open MPI 4 leaves the ranks waiting for each other.
static void write_rows(ParallelFile *file, const Dataset *dataset, const void *rows) {
    const hid_t opened = checked(file, H5Dopen(file->id, dataset->name, H5P_DEFAULT));
    const hid_t whole = checked(file, H5Dget_space(opened));
    const hid_t mine = checked(file, rows_space(dataset->shape, dataset->count));
    checked(file, select_rows(whole, dataset));
    checked(file,
            H5Dwrite(opened, native_type(dataset->shape.type), mine, whole, H5P_DEFAULT, rows));
    start_writeback(file, opened, dataset);
    checked(file, H5Sclose(mine));
    checked(file, H5Sclose(whole));
    checked(file, H5Dclose(opened));
}

// Rank 0 writes its own rows, and then those of one other rank at a time.
static void relay_rows(ParallelFile *file, Dataset dataset, const void *rows) {
    const Team *team = file->team;
    const size_t size = row_size(dataset.shape);
    MPI_Datatype row = item_type(size);
    int64_t range[2] = {dataset.first, dataset.count};
    if (team->rank == 0) {
        write_rows(file, &dataset, rows);
    } else {
        MPI_Ssend(range, 2, MPI_INT64_T, 0, 0, team->comm);
        MPI_Send(rows, dataset.count, row, 0, 0, team->comm);
    }
    for (int rank = 1; team->rank == 0 && rank < team->size; rank++) {
        MPI_Recv(range, 2, MPI_INT64_T, rank, 0, team->comm, MPI_STATUS_IGNORE);
        dataset.first = range[0];
        dataset.count = (Index)range[1];
        Scope *scratch = scope_open(file->scope);
        void *received = scope_allocate(scratch, (size_t)dataset.count, size);
        MPI_Recv(received, dataset.count, row, rank, 0, team->comm, MPI_STATUS_IGNORE);
        write_rows(file, &dataset, received);
        scope_close(scratch);
    }
    MPI_Type_free(&row);
}

static Content *add_dataset(ParallelFile *file, Dataset dataset, Checksum checksum) {
    dataset.name = scope_format(file->scope, "%s", dataset.name);
    if (file->team->rank == 0)
        create_dataset(file, &dataset);
    if (file->has_checksums)
        write_attribute(file, dataset.name, CHECKSUM_ATTRIBUTE, H5T_NATIVE_UINT64, &checksum.whole);
    Content *content = APPEND(file->scope, file->contents);
    *content = (Content){dataset, .checksum = checksum};
    return content;
}

// Of this rank's rows.
static uint64_t checksum_if_kept(const ParallelFile *file, Dataset dataset, const void *rows) {
    return file->has_checksums ? checksum_of_rows(&dataset, rows) : 0;
}

void file_values(ParallelFile *file, Dataset dataset, const void *values) {
    const uint64_t checksum = checksum_if_kept(file, dataset, values);
    add_dataset(file, dataset, (Checksum){checksum, checksum});
    if (file->team->rank == 0)
        write_rows(file, &dataset, values);
}

void file_copy_group(ParallelFile *file, const StoredFile *from, const char *group) {
    if (file->team->rank == 0)
        checked(file, H5Ocopy(stored_id(from), group, file->id, group, H5P_DEFAULT, H5P_DEFAULT));
}

void file_text(ParallelFile *file, const char *name, const char *text) {
    file_values(file, dataset_of_all(file->team, name, NUMBER_BYTE, (Index)strlen(text)), text);
}

void file_dataset(ParallelFile *file, const char *group, const char *name, const Slab *slab,
                  RowShape shape, const void *rows) {
    Scope *holding = scope_open(file->scope);
    void *ordered = scope_allocate(holding, (size_t)slab->count, row_size(shape));
    slab_collect(slab, row_size(shape), rows, ordered);
    const Dataset dataset =
        dataset_by_slab(scope_format(holding, "%s/%s", group, name), shape, slab);
    Checksum checksum = {checksum_if_kept(file, dataset, ordered)};
    if (file->has_checksums)
        checksum.whole = team_wrapped_total(file->team, checksum.own);
    Content *content = add_dataset(file, dataset, checksum);
    if (file->shared) {
        content->rows = ordered;
    } else {
        relay_rows(file, content->dataset, ordered);
        scope_close(holding);
    }
}

typedef struct {
    ParallelFile *file;
    Dataset dataset;
} Filling;

static void write_stretch(void *context, Stretch stretch) {
    Filling *filling = context;
    filling->dataset.first = stretch.first;
    filling->dataset.count = stretch.count;
    if (filling->file->shared)
        write_rows(filling->file, &filling->dataset, stretch.rows);
    else
        relay_rows(filling->file, filling->dataset, stretch.rows);
}

static void fill(ParallelFile *file, const Content *content) {
    if (content->slab)
        slab_stream(content->slab, row_size(content->dataset.shape), content->rows, write_stretch,
                    &(Filling){file, content->dataset});
    else if (content->rows)
        write_rows(file, &content->dataset, content->rows);
}

void file_lasting_dataset(ParallelFile *file, const char *group, const char *name, const Slab *slab,
                          RowShape shape, const void *rows) {
    if (file->has_checksums) { // which the layout holds, and so needs before the rows are written
        file_dataset(file, group, name, slab, shape, rows);
        return;
    }
    const char *path = scope_format(file->scope, "%s/%s", group, name);
    Content *content = add_dataset(file, dataset_by_slab(path, shape, slab), (Checksum){0});
    content->rows = rows;
    content->slab = slab;
    if (!file->shared)
        fill(file, content);
}

static void fill_in_parallel(ParallelFile *file) {
    const hid_t access = access_settings(file);
    checked(file, H5Pset_fapl_mpio(access, file->team->comm, MPI_INFO_NULL));
    checked(file, H5Pset_all_coll_metadata_ops(access, true)); // one rank reads the layout for all
    file->id = checked(file, H5Fopen(file->draft, H5F_ACC_RDWR, access));
    checked(file, H5Pclose(access));
    for (Index c = 0; c < file->contents.count; c++)
        fill(file, &file->contents.items[c]);
    checked(file, H5Fflush(file->id, H5F_SCOPE_GLOBAL));
    checked(file, H5Fclose(file->id));
    MPI_Barrier(file->team->comm);
}

static void check_own_rows(void *argument) {
    const ParallelFile *file = argument;
    const StoredFile *reopened = stored_open(file->scope, file->draft);
    for (Index c = 0; c < file->contents.count; c++)
        stored_check(reopened, &file->contents.items[c].dataset, file->contents.items[c].checksum);
}

static void read_back(void *argument) {
    ParallelFile *file = argument;
    team_attempt(file->team, file->scope, check_own_rows, file);
}

void file_commit(ParallelFile *file) {
    if (file->team->rank == 0)
        end_layout(file);
    MPI_Barrier(file->team->comm);
    if (file->shared)
        fill_in_parallel(file);
    if (file->has_checksums && attempt(file->scope, read_back, file) != SUCCESS)
        fail_to_write(file);
    if (file->team->rank == 0)
        publish_draft(file->scope, file->path);
    scope_close(file->scope);
}
