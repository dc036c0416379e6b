#include "io/parallel_file.h"

#include "io/stored_file.h"
#include "io/text_file.h"

#include <libgen.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

struct ParallelFile {
    Scope *scope;
    const Team *team;
    const char *path, *draft;
    bool shared;  // by MPI-IO; if not, the other ranks send their rows to rank 0
    bool is_open; // on this rank
    hid_t id, new_groups, new_dataset, transfer;
    bool has_checksums;
    LIST(Dataset) written;
    StoredFile *reopened;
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
    return file->team->size > 1 && team_total(file->team, system.f_type == NFS_SUPER_MAGIC) == 0;
}

// Nobody else has the draft, so it needs no lock, which a cluster's file system may refuse.
static hid_t access_settings(const ParallelFile *file) {
    const hid_t settings = checked(file, H5Pcreate(H5P_FILE_ACCESS));
    checked(file, H5Pset_file_locking(settings, false, true));
    // From this format on, HDF5 keeps checksums of the file's own structure.
    checked(file, H5Pset_libver_bounds(settings, H5F_LIBVER_V18, H5F_LIBVER_V18));
    if (file->shared) {
        MPI_Info hints;
        MPI_Info_create(&hints);
        MPI_Info_set(hints, "romio_ds_write", "disable"); // data sieving takes locks
        checked(file, H5Pset_fapl_mpio(settings, file->team->comm, hints));
        MPI_Info_free(&hints);
    }
    return settings;
}

// Without time stamps, a rerun writes the same bytes.
static hid_t timeless_settings(const ParallelFile *file, hid_t kind) {
    const hid_t settings = checked(file, H5Pcreate(kind));
    checked(file, H5Pset_obj_track_times(settings, false));
    return settings;
}

ParallelFile *file_create(Scope *scope, const Team *team, const char *path) {
    scope = scope_open(scope);
    ParallelFile *file = NEW(scope, ParallelFile, 1);
    *file = (ParallelFile){scope, team, path, draft_name(scope, path)};
    file->shared = suits_mpi_io(file);
    file->is_open = file->shared || team->rank == 0;
    if (!file->is_open)
        return file;

    H5Eset_auto(H5E_DEFAULT, NULL, NULL);
    const hid_t creation = timeless_settings(file, H5P_FILE_CREATE), access = access_settings(file);
    file->id = checked(file, H5Fcreate(file->draft, H5F_ACC_TRUNC, creation, access));
    checked(file, H5Pclose(creation));
    checked(file, H5Pclose(access));
    file->new_groups = timeless_settings(file, H5P_GROUP_CREATE);
    file->new_dataset = timeless_settings(file, H5P_DATASET_CREATE);
    checked(file, H5Pset_fill_time(file->new_dataset, H5D_FILL_TIME_NEVER));
    file->transfer = checked(file, H5Pcreate(H5P_DATASET_XFER));
    if (file->shared)
        checked(file, H5Pset_dxpl_mpio(file->transfer, H5FD_MPIO_COLLECTIVE));
    return file;
}

ParallelFile *file_create_checked(Scope *scope, const Team *team, const char *path) {
    ParallelFile *file = file_create(scope, team, path);
    file->has_checksums = true;
    return file;
}

static void write_attribute(const ParallelFile *file, hid_t object, const char *name, hid_t type,
                            const void *value) {
    if (!file->is_open)
        return;
    const hid_t space = checked(file, H5Screate(H5S_SCALAR));
    const hid_t attribute =
        checked(file, H5Acreate(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    checked(file, H5Awrite(attribute, type, value));
    checked(file, H5Aclose(attribute));
    checked(file, H5Sclose(space));
}

void file_attribute(ParallelFile *file, const char *name, double value) {
    write_attribute(file, file->id, name, H5T_NATIVE_DOUBLE, &value);
}

void file_integer_attribute(ParallelFile *file, const char *name, int64_t value) {
    write_attribute(file, file->id, name, H5T_NATIVE_INT64, &value);
}

static hid_t create_dataset(const ParallelFile *file, const Dataset *dataset) {
    char *name = scope_format(file->scope, "%s", dataset->name);
    for (char *slash = name; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (!checked(file, H5Lexists(file->id, name, H5P_DEFAULT)))
            checked(file, H5Gclose(H5Gcreate(file->id, name, H5P_DEFAULT, file->new_groups,
                                             H5P_DEFAULT)));
    }
    const hid_t whole = checked(file, rows_space(dataset->shape, dataset->total));
    const hid_t created =
        checked(file, H5Dcreate(file->id, name, native_type(dataset->shape.type), whole,
                                H5P_DEFAULT, file->new_dataset, H5P_DEFAULT));
    checked(file, H5Sclose(whole));
    return created;
}

static void write_rows(const ParallelFile *file, hid_t created, const Dataset *dataset,
                       const void *rows) {
    const hid_t whole = checked(file, H5Dget_space(created));
    const hid_t mine = checked(file, rows_space(dataset->shape, dataset->count));
    checked(file, select_rows(whole, dataset));
    checked(file,
            H5Dwrite(created, native_type(dataset->shape.type), mine, whole, file->transfer, rows));
    checked(file, H5Sclose(mine));
    checked(file, H5Sclose(whole));
}

// Rank 0 holds one other rank's rows at a time.
static void relay_rows(const ParallelFile *file, hid_t created, Dataset dataset, const void *rows) {
    const Team *team = file->team;
    const size_t size = row_size(dataset.shape);
    MPI_Datatype row;
    MPI_Type_contiguous((int)size, MPI_BYTE, &row);
    MPI_Type_commit(&row);
    int64_t range[2] = {dataset.first, dataset.count};
    if (team->rank > 0) {
        MPI_Send(range, 2, MPI_INT64_T, 0, 0, team->comm);
        MPI_Ssend(rows, dataset.count, row, 0, 0, team->comm);
    }
    for (int rank = 1; team->rank == 0 && rank < team->size; rank++) {
        MPI_Recv(range, 2, MPI_INT64_T, rank, 0, team->comm, MPI_STATUS_IGNORE);
        dataset.first = range[0];
        dataset.count = (Index)range[1];
        Scope *scratch = scope_open(file->scope);
        void *received = scope_allocate(scratch, (size_t)dataset.count, size);
        MPI_Recv(received, dataset.count, row, rank, 0, team->comm, MPI_STATUS_IGNORE);
        write_rows(file, created, &dataset, received);
        scope_close(scratch);
    }
    MPI_Type_free(&row);
}

void file_write(ParallelFile *file, Dataset dataset, const void *rows) {
    const hid_t created = file->is_open ? create_dataset(file, &dataset) : H5I_INVALID_HID;
    if (file->is_open)
        write_rows(file, created, &dataset, rows);
    if (!file->shared)
        relay_rows(file, created, dataset, rows);
    if (file->has_checksums) {
        const uint64_t checksum = team_wrapped_total(file->team, checksum_of_rows(&dataset, rows));
        write_attribute(file, created, CHECKSUM_ATTRIBUTE, H5T_NATIVE_UINT64, &checksum);
        dataset.name = scope_format(file->scope, "%s", dataset.name);
        *APPEND(file->scope, file->written) = dataset;
    }
    if (file->is_open)
        checked(file, H5Dclose(created));
}

void file_dataset(ParallelFile *file, const char *group, const char *name, const Slab *slab,
                  RowShape shape, const void *rows) {
    Scope *scratch = scope_open(file->scope);
    void *ordered = scope_allocate(scratch, (size_t)slab->count, row_size(shape));
    slab_collect(slab, row_size(shape), rows, ordered);
    file_write(file, dataset_by_slab(scope_format(scratch, "%s/%s", group, name), shape, slab),
               ordered);
    scope_close(scratch);
}

static void reopen(void *argument) {
    ParallelFile *file = argument;
    file->reopened = stored_open(file->scope, file->draft);
}

static void read_back(void *argument) {
    ParallelFile *file = argument;
    team_attempt(file->team, file->scope, reopen, file);
    for (Index d = 0; d < file->written.count; d++) {
        Scope *scratch = scope_open(file->scope);
        stored_read(scratch, file->team, file->reopened, &file->written.items[d]);
        scope_close(scratch);
    }
}

void file_commit(ParallelFile *file) {
    if (file->is_open) {
        checked(file, H5Pclose(file->new_groups));
        checked(file, H5Pclose(file->new_dataset));
        checked(file, H5Pclose(file->transfer));
        checked(file, H5Fflush(file->id, H5F_SCOPE_GLOBAL));
        checked(file, H5Fclose(file->id));
    }
    MPI_Barrier(file->team->comm);
    if (file->has_checksums && attempt(file->scope, read_back, file) != SUCCESS)
        fail_to_write(file);
    if (file->team->rank == 0)
        publish_draft(file->scope, file->path);
    scope_close(file->scope);
}
