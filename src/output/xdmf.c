// Names of bodies and obstacles have no character that XML would need escaped, and every path is
// relative to the folder, whose own name never appears.
#include "output/xdmf.h"

#include "io/text_file.h"
#include "output/folder.h"

#define COLLECTION(type) "<Grid Name=\"%s\" GridType=\"Collection\" CollectionType=\"" type "\">"
#define HEAD "<?xml version=\"1.0\"?>\n<!-- " SIGNATURE " -->\n<Xdmf Version=\"3.0\">\n<Domain>\n"
static const char TAIL[] = "</Grid>\n</Domain>\n</Xdmf>\n";

const FieldFormat *field_format(Field field) {
    static const FieldFormat formats[FIELD_COUNT] = {
        [FIELD_DISPLACEMENT] = {"displacement", false, {NUMBER_DOUBLE, {3}}},
        [FIELD_VELOCITY] = {"velocity", false, {NUMBER_DOUBLE, {3}}},
        [FIELD_STRESS] = {"stress", false, {NUMBER_DOUBLE, {9}}},
        [FIELD_CELL_STRESS] = {"cell_stress", true, {NUMBER_DOUBLE, {9}}},
        [FIELD_VON_MISES] = {"von_mises", false, {NUMBER_DOUBLE}},
        [FIELD_CONTACT_FORCE] = {"contact_force", false, {NUMBER_DOUBLE, {3}}},
        [FIELD_RANK] = {"rank", true, {NUMBER_INT32}},
        [FIELD_STRAIN] = {"strain", false, {NUMBER_DOUBLE, {9}}},
        [FIELD_BENDING_MOMENT] = {"bending_moment", false, {NUMBER_DOUBLE, {9}}},
        [FIELD_MATERIAL_FRAME] = {"material_frame", true, {NUMBER_DOUBLE, {9}}},
        [FIELD_TWIST] = {"twist", true, {NUMBER_DOUBLE}},
        [FIELD_TENSION] = {"tension", true, {NUMBER_DOUBLE}},
        [FIELD_PATCH] = {"patch", false, {NUMBER_INT32}},
        [FIELD_GUIDE] = {"guide", false, {NUMBER_DOUBLE, {3}}}};
    return &formats[field];
}

static void write_data(FILE *out, const char *file, const Grid *grid, const FieldFormat *field) {
    fprintf(out, "<DataItem Format=\"HDF\" NumberType=\"%s\" Precision=\"%d\" Dimensions=\"%lld",
            field->shape.type == NUMBER_DOUBLE ? "Float" : "Int",
            field->shape.type == NUMBER_INT32 ? 4 : 8,
            (long long)(field->on_cells ? grid->cell_total : grid->vertex_total));
    if (field->shape.extents[0] > 0)
        fprintf(out, " %d", field->shape.extents[0]);
    fprintf(out, "\">%s:/%s/%s</DataItem>", file, grid->name, field->name);
}

static void write_attribute(FILE *out, const char *file, const Grid *grid,
                            const FieldFormat *field) {
    const int components = field->shape.extents[0];
    fprintf(out, "    <Attribute Name=\"%s\" AttributeType=\"%s\" Center=\"%s\">", field->name,
            components == 9   ? "Tensor"
            : components == 3 ? "Vector"
                              : "Scalar",
            field->on_cells ? "Cell" : "Node");
    write_data(out, file, grid, field);
    fputs("</Attribute>\n", out);
}

const Grid *first_grid_with(const Grid *grids, int grid_count, Field field) {
    for (int g = 0; g < grid_count; g++)
        if (grids[g].fields[field])
            return &grids[g];
    return NULL;
}

static bool has_rods(const Grid *grids, int grid_count) {
    for (int g = 0; g < grid_count; g++)
        if (grids[g].corners == 2)
            return true;
    return false;
}

Blanks list_blanks(Scope *scope, const Grid *grids, int grid_count, FieldSet fields) {
    Blanks blanks = {0};
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const bool shown = fields & 1u << field && first_grid_with(grids, grid_count, field);
        for (int g = 0; shown && g < grid_count; g++)
            if (!grids[g].fields[field])
                *APPEND(scope, blanks) = (Blank){g, field_format(field)};
    }
    for (int g = 0; has_rods(grids, grid_count) && g < grid_count; g++)
        if (grids[g].corners != 2)
            *APPEND(scope, blanks) = (Blank){g, &RADIUS_FORMAT};
    return blanks;
}

// What all the grids of one frame share.
typedef struct {
    const char *file, *position;
    const FieldFormat *fields[FIELD_COUNT];
    bool has_rods;
} Shown;

static void write_grid(FILE *out, const Shown *shown, const Grid *grid, const char *time) {
    fprintf(out, "  <Grid Name=\"%s\" GridType=\"Uniform\">%s\n", grid->name, time);
    static const char *const shapes[] = {
        [2] = "Polyline\" NodesPerElement=\"2", "Triangle", "Tetrahedron", [10] = "Tetrahedron_10"};
    fprintf(out, "    <Topology TopologyType=\"%s\" NumberOfElements=\"%lld\">",
            shapes[grid->corners], (long long)grid->cell_total);
    write_data(out, MESH_H5_FILE, grid,
               &(FieldFormat){"cells", true, {NUMBER_INT64, {grid->corners}}});
    fputs("</Topology>\n    <Geometry GeometryType=\"XYZ\">", out);
    write_data(out, shown->file, grid,
               &(FieldFormat){shown->position, false, {NUMBER_DOUBLE, {3}}});
    fputs("</Geometry>\n", out);
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (shown->fields[field])
            write_attribute(out, grid->fields[field] ? shown->file : BLANKS_FILE, grid,
                            shown->fields[field]);
    write_attribute(out, MESH_H5_FILE, grid, &(FieldFormat){"region", true, {NUMBER_INT32}});
    if (shown->has_rods)
        write_attribute(out, grid->corners == 2 ? MESH_H5_FILE : BLANKS_FILE, grid, &RADIUS_FORMAT);
    fputs("  </Grid>\n", out);
}

// ParaView numbers a grid's name anew in each frame, but not a collection's: so each grid has one.
static void write_collection(FILE *out, const Shown *shown, const Grid *grids, int count,
                             const char *time) {
    fprintf(out, COLLECTION("Spatial") "%s\n", "scene", time);
    for (int g = 0; g < count; g++) {
        fprintf(out, COLLECTION("Spatial") "\n", grids[g].name);
        write_grid(out, shown, &grids[g], "");
        fputs("</Grid>\n", out);
    }
    fputs("</Grid>\n", out);
}

static void write_frame(Scope *scope, FILE *out, const Grid *grids, int count,
                        const ShownFrame *frame) {
    Shown shown = {numbered_file(scope, FRAMES_FOLDER, frame->number),
                   frame->position ? frame->position : "position"};
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const Grid *grid = first_grid_with(grids, count, field);
        shown.fields[field] = grid && frame->fields & 1u << field ? grid->fields[field] : NULL;
    }
    shown.has_rods = has_rods(grids, count);
    const char *stamp = scope_format(scope, "<Time Value=\"%.17g\"/>", frame->time);
    if (count == 1)
        write_grid(out, &shown, grids, stamp);
    else
        write_collection(out, &shown, grids, count, stamp);
}

void xdmf_write(Scope *scope, const char *folder, const char *name, const Grid *grids,
                int grid_count, const ShownFrame *frames, int frame_count) {
    Scope *scratch = scope_open(scope);
    const char *path = scope_format(scratch, "%s/%s.xdmf", folder, name);
    if (frame_count == 0) {
        remove_file(scratch, path);
    } else {
        TextFile *file = text_draft(scratch, path);
        fprintf(file->stream, HEAD COLLECTION("Temporal") "\n", name);
        for (int f = 0; f < frame_count; f++)
            write_frame(scratch, file->stream, grids, grid_count, &frames[f]);
        fputs(TAIL, file->stream);
        text_publish(file);
    }
    scope_close(scratch);
}
