#include "io/stored_file.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

struct StoredFile {
    Scope *scope;
    const char *path;
    hid_t id;
};

static hid_t checked(const StoredFile *file, hid_t result) {
    if (result < 0)
        fail_input(file->scope, (Place){file->path}, "it is cut short, damaged or not HDF5");
    return result;
}

static void close_file(void *file) {
    H5Fclose(((StoredFile *)file)->id);
}

StoredFile *stored_open(Scope *scope, const char *path) {
    if (access(path, R_OK) != 0)
        fail_system(scope, "cannot read %s: %s", path, strerror(errno));
    StoredFile *file = NEW(scope, StoredFile, 1);
    *file = (StoredFile){scope, path};
    H5Eset_auto(H5E_DEFAULT, NULL, NULL);
    const hid_t settings = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(settings, false, true);
    H5Pset_fclose_degree(settings, H5F_CLOSE_STRONG); // with whatever a failure left open
    file->id = H5Fopen(path, H5F_ACC_RDONLY, settings);
    H5Pclose(settings);
    checked(file, file->id);
    scope_defer(scope, close_file, file);
    return file;
}

const char *stored_path(const StoredFile *file) {
    return file->path;
}

hid_t stored_id(const StoredFile *file) {
    return file->id;
}

// To HDF5 it is an error to ask for a link in a group that is not there.
bool stored_has(const StoredFile *file, const char *dataset) {
    char *name = scope_format(file->scope, "%s/", dataset);
    for (char *slash = name; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (!checked(file, H5Lexists(file->id, name, H5P_DEFAULT)))
            return false;
    }
    return true;
}

Index stored_member_count(const StoredFile *file) {
    H5G_info_t root;
    checked(file, H5Gget_info(file->id, &root));
    return (Index)root.nlinks;
}

static size_t name_member(const StoredFile *file, Index member, char *name, size_t room) {
    return (size_t)checked(file, H5Lget_name_by_idx(file->id, ".", H5_INDEX_NAME, H5_ITER_INC,
                                                    (hsize_t)member, name, room, H5P_DEFAULT));
}

const char *stored_member(Scope *scope, const StoredFile *file, Index member) {
    const size_t room = name_member(file, member, NULL, 0) + 1;
    char *name = NEW(scope, char, room);
    name_member(file, member, name, room);
    return name;
}

static void read_attribute(const StoredFile *file, hid_t object, const char *name, hid_t type,
                           void *value) {
    const hid_t attribute = checked(file, H5Aopen(object, name, H5P_DEFAULT));
    const hid_t space = checked(file, H5Aget_space(attribute));
    const bool single = H5Sget_simple_extent_npoints(space) == 1;
    H5Sclose(space);
    checked(file, single ? H5Aread(attribute, type, value) : -1);
    H5Aclose(attribute);
}

double stored_attribute(const StoredFile *file, const char *name) {
    double value = NAN;
    if (checked(file, H5Aexists(file->id, name)))
        read_attribute(file, file->id, name, H5T_NATIVE_DOUBLE, &value);
    return value;
}

Extents stored_extents(const StoredFile *file, const char *dataset) {
    const hid_t opened = checked(file, H5Dopen(file->id, dataset, H5P_DEFAULT));
    const hid_t space = checked(file, H5Dget_space(opened));
    hsize_t sizes[H5S_MAX_RANK];
    Extents extents = {H5Sget_simple_extent_dims(space, sizes, NULL),
                       .count = H5Sget_simple_extent_type(space) != H5S_NULL};
    H5Sclose(space);
    H5Dclose(opened);
    checked(file, extents.axes);
    for (int axis = 0; axis < extents.axes; axis++) {
        extents.count *= (double)sizes[axis];
        if (axis < COUNT_OF(extents.at))
            extents.at[axis] = (double)sizes[axis];
    }
    return extents;
}

void stored_read_whole(const StoredFile *file, const char *dataset, NumberType type, void *values) {
    const hid_t opened = checked(file, H5Dopen(file->id, dataset, H5P_DEFAULT));
    if (H5Dread(opened, native_type(type), H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0)
        fail_input(file->scope, (Place){file->path},
                   "cannot read /%s: it is damaged, holds no numbers, or is compressed with "
                   "something other than gzip",
                   dataset);
    H5Dclose(opened);
}

typedef struct {
    const StoredFile *file;
    const Dataset *dataset;
    void *rows;
    uint64_t checksum; // as the file has it
} Reading;

static void read_rows(void *argument) {
    Reading *reading = argument;
    const StoredFile *file = reading->file;
    const Dataset *dataset = reading->dataset;
    if (dataset->count == 0)
        return;
    const hid_t opened = checked(file, H5Dopen(file->id, dataset->name, H5P_DEFAULT));
    read_attribute(file, opened, CHECKSUM_ATTRIBUTE, H5T_NATIVE_UINT64, &reading->checksum);
    const hid_t whole = rows_space(dataset->shape, dataset->total);
    const hid_t mine = rows_space(dataset->shape, dataset->count), found = H5Dget_space(opened);
    const bool read = H5Sextent_equal(whole, found) > 0 && select_rows(whole, dataset) >= 0 &&
                      H5Dread(opened, native_type(dataset->shape.type), mine, whole, H5P_DEFAULT,
                              reading->rows) >= 0;
    H5Sclose(found);
    H5Sclose(mine);
    H5Sclose(whole);
    H5Dclose(opened);
    checked(file, read ? 0 : -1);
}

void stored_check(const StoredFile *file, const Dataset *dataset, Checksum expected) {
    if (dataset->count == 0)
        return;
    Scope *scratch = scope_open(file->scope);
    Reading reading = {file, dataset,
                       scope_allocate(scratch, (size_t)dataset->count, row_size(dataset->shape))};
    read_rows(&reading);
    const bool right = reading.checksum == expected.whole &&
                       checksum_of_rows(dataset, reading.rows) == expected.own;
    checked(file, right ? 0 : -1);
    scope_close(scratch);
}

void *stored_read(Scope *scope, const Team *team, const StoredFile *file, const Dataset *dataset) {
    Reading reading = {file, dataset,
                       scope_allocate(scope, (size_t)dataset->count, row_size(dataset->shape))};
    team_attempt(team, scope, read_rows, &reading);
    const uint64_t found = team_wrapped_total(team, checksum_of_rows(dataset, reading.rows));
    if (dataset->count > 0 && found != reading.checksum)
        complain(scope, 0, (Place){file->path}, "the checksum of /%s is wrong", dataset->name);
    team_agree(team, scope);
    return reading.rows;
}

static void count_rows(void *argument) {
    const Reading *reading = argument;
    *(Index *)reading->rows = (Index)stored_extents(reading->file, reading->dataset->name).count;
}

const char *stored_text(Scope *scope, const Team *team, const StoredFile *file, const char *name) {
    Index length;
    team_attempt(team, scope, count_rows, &(Reading){file, &(Dataset){name}, &length});
    const Dataset dataset = dataset_of_all(team, name, NUMBER_BYTE, length);
    char *text = NEW(scope, char, length + 1);
    memcpy(text, stored_read(scope, team, file, &dataset), (size_t)dataset.count);
    MPI_Bcast(text, length, MPI_CHAR, 0, team->comm);
    return text;
}
