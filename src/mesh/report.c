#include "mesh/report.h"

#include "base/json.h"
#include "mesh/formats/writers.h"

static const char *const CELL_KEYS[DIMENSIONS] = {"points", "segments", "triangles", "tets"};

static const struct {
    const char *key, *label;
    bool is_on_vertices;
} DEFECT_NAMES[DEFECTS] = {
    [UNUSED_NODES] = {"unused_nodes", "unused nodes", true},
    [DUPLICATE_VERTICES] = {"duplicate_vertices", "duplicate vertices", true},
    [DUPLICATE_CELLS] = {"duplicate", "duplicate cells"},
    [FLAT_CELLS] = {"flat", "flat cells"},
    [SLIVERS] = {"slivers", "slivers"},
    [INVERTED_CELLS] = {"inverted", "inverted cells"},
    [HOLES] = {"holes", "holes", true},
    [BOUNDARY_EDGES] = {"boundary_edges", "boundary edges"},
    [NON_MANIFOLD_VERTICES] = {"non_manifold_vertices", "non-manifold vertices", true},
    [NON_MANIFOLD_EDGES] = {"non_manifold_edges", "non-manifold edges"},
    [NON_MANIFOLD_FACES] = {"non_manifold_faces", "non-manifold faces"},
    [NON_ORIENTABLE_TRIANGLES] = {"non_orientable", "non-orientable cells"},
    [SELF_CROSSINGS] = {"self_crossings", "self-crossings"},
    [FREE_ENDS] = {"free_ends", "free ends", true},
};

static bool has_curved_volume(const Survey *survey) {
    return survey->dimension == TETS && survey->order == 2;
}

static const char *angle_key(const Survey *survey, bool greatest) {
    static const char *const keys[2][2] = {{"min_angle", "max_angle"},
                                           {"min_dihedral", "max_dihedral"}};
    return keys[survey->dimension == TETS][greatest];
}

static void write_groups(Json *json, const Mesh *mesh) {
    json_open(json, "groups", '[');
    for (int g = 0; g < mesh->group_count; g++)
        json_text(json, NULL, mesh->groups[g].name);
    json_close(json, ']');
    json_open(json, "group_cells", '{');
    for (int g = 0; g < mesh->group_count; g++) {
        json_open(json, mesh->groups[g].name, '{');
        for (int d = TETS; d >= POINTS; d--)
            json_number(json, CELL_KEYS[d], mesh->groups[g].count[d]);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_shape(Json *json, const Survey *survey) {
    json_open(json, "bounds", '{');
    json_numbers(json, "min", survey->bounds.min.at, 3);
    json_numbers(json, "max", survey->bounds.max.at, 3);
    json_close(json, '}');
    json_open(json, "quality", '{');
    if (survey->dimension >= SEGMENTS) {
        json_number(json, "min_edge", survey->shortest_edge);
        json_number(json, "max_edge", survey->longest_edge);
    }
    if (survey->dimension >= TRIANGLES) {
        json_number(json, "min_radius_ratio", survey->least_radius_ratio);
        json_number(json, "mean_radius_ratio", survey->mean_radius_ratio);
        json_number(json, "p1_radius_ratio", survey->first_percentile);
        json_number(json, angle_key(survey, false), survey->least_angle);
        json_number(json, angle_key(survey, true), survey->greatest_angle);
        double counts[QUALITY_BINS];
        for (int bin = 0; bin < QUALITY_BINS; bin++)
            counts[bin] = survey->histogram[bin];
        json_numbers(json, "histogram", counts, QUALITY_BINS);
    }
    json_close(json, '}');
    json_open(json, "defects", '{');
    for (int defect = 0; defect < DEFECTS; defect++)
        json_number(json, DEFECT_NAMES[defect].key, survey->defects[defect]);
    json_close(json, '}');
}

void report_as_json(FILE *stream, const Mesh *mesh, const Survey *survey) {
    Json *json = &(Json){.stream = stream};
    json_open(json, NULL, '{');
    json_number(json, "vertices", survey->vertices);
    for (int d = TETS; d >= POINTS; d--)
        json_number(json, CELL_KEYS[d], mesh->cells[d].count - mesh->implied[d]);
    json_number(json, "order", survey->order);
    json_number(json, "components", survey->components);
    json_number(json, "volume", survey->volume);
    if (has_curved_volume(survey))
        json_number(json, "curved_volume", survey->curved_volume);
    json_number(json, "area", survey->area);
    json_number(json, "length", survey->length);
    json_bool(json, "closed", survey->closed);
    json_bool(json, "uv", mesh->uv != NULL);
    write_groups(json, mesh);
    write_shape(json, survey);
    json_close(json, '}');
}

#define ROW "  %-14s"

static void print_size(FILE *stream, const Mesh *mesh, const Survey *survey, double input_volume) {
    fprintf(stream, ROW "%d\n", "vertices", survey->vertices);
    for (int d = TETS; d >= POINTS; d--)
        if (mesh->cells[d].count > mesh->implied[d])
            fprintf(stream, ROW "%d%s%s\n", CELL_KEYS[d], mesh->cells[d].count - mesh->implied[d],
                    mesh->cells[d].mid_edges ? ", quadratic" : "",
                    d == TRIANGLES && mesh->uv ? ", with texture coordinates" : "");
    fprintf(stream, ROW "%d\n", "components", survey->components);
    if (input_volume > 0)
        fprintf(stream, ROW "%.7g, %+.3f %% from the surface's %.7g\n", "volume", survey->volume,
                100 * (survey->volume / input_volume - 1), input_volume);
    else if (survey->volume > 0)
        fprintf(stream, ROW "%.7g\n", "volume", survey->volume);
    if (has_curved_volume(survey))
        fprintf(stream, ROW "%.7g\n", "curved volume", survey->curved_volume);
    if (survey->dimension >= TRIANGLES)
        fprintf(stream, ROW "%.7g\n", "area", survey->area);
    if (survey->dimension == SEGMENTS)
        fprintf(stream, ROW "%.7g\n", "length", survey->length);
    fprintf(stream, ROW "%s\n", "closed", survey->closed ? "yes" : "no");
}

static void print_shape(FILE *stream, const Survey *survey) {
    const Vec3 min = survey->bounds.min, max = survey->bounds.max;
    fprintf(stream, ROW "(%g, %g, %g) to (%g, %g, %g)\n", "bounds", min.x, min.y, min.z, max.x,
            max.y, max.z);
    if (survey->dimension >= SEGMENTS)
        fprintf(stream, ROW "%.4g to %.4g\n", "edge length", survey->shortest_edge,
                survey->longest_edge);
}

// A bin that has any cell has a bar.
static void print_quality(FILE *stream, const Survey *survey) {
    static const char bar[] = "########################################";
    fprintf(stream, ROW "%.4g to %.4g degrees%s\n", "angles", survey->least_angle,
            survey->greatest_angle, survey->dimension == TETS ? ", dihedral" : "");
    fprintf(stream, ROW "least %.3g, 1st percentile %.3g, mean %.3g (1 is regular, 0 is flat)\n",
            "radius ratio", survey->least_radius_ratio, survey->first_percentile,
            survey->mean_radius_ratio);
    double most = 0;
    for (int bin = 0; bin < QUALITY_BINS; bin++)
        most = fmax(most, survey->histogram[bin]);
    for (int bin = 0; bin < QUALITY_BINS; bin++) {
        const Index count = survey->histogram[bin];
        fprintf(stream, ROW "%.1f to %.1f %9d%s%.*s\n", "", (double)bin / QUALITY_BINS,
                (bin + 1.0) / QUALITY_BINS, count, count > 0 ? " " : "",
                (int)ceil(count / most * (sizeof bar - 1)), bar);
    }
}

static void print_groups(FILE *stream, const Mesh *mesh) {
    if (mesh->group_count == 0)
        fprintf(stream, ROW "none\n", "groups");
    for (int g = 0; g < mesh->group_count; g++) {
        const Group *group = &mesh->groups[g];
        fprintf(stream, ROW "%s:", g == 0 ? "groups" : "", group->name);
        int listed = 0;
        for (int d = TETS; d >= POINTS; d--)
            if (group->count[d] > 0)
                fprintf(stream, "%s %d %s", listed++ ? "," : "", group->count[d],
                        group->count[d] == 1 ? cell_name(d) : CELL_KEYS[d]);
        fputs(listed ? "\n" : " empty\n", stream);
    }
}

static void print_defects(FILE *stream, const Survey *survey) {
    int listed = 0;
    for (int defect = 0; defect < DEFECTS; defect++)
        if (survey->defects[defect] > 0)
            fprintf(stream, ROW "%s: %d\n", listed++ ? "" : "defects", DEFECT_NAMES[defect].label,
                    survey->defects[defect]);
    if (!listed)
        fprintf(stream, ROW "none\n", "defects");
}

void report_as_text(FILE *stream, const Mesh *mesh, const Survey *survey, double input_volume) {
    print_size(stream, mesh, survey, input_volume);
    print_shape(stream, survey);
    if (survey->dimension >= TRIANGLES)
        print_quality(stream, survey);
    print_groups(stream, mesh);
    print_defects(stream, survey);
}

static VtuField mask_of(Scope *scope, const char *name, const uint16_t *marks, Index count,
                        unsigned bits) {
    uint8_t *mask = NEW(scope, uint8_t, count);
    for (Index k = 0; k < count; k++)
        mask[k] = (marks[k] & bits) != 0;
    return (VtuField){name, .mask = mask};
}

// Of the cells that have a defect themselves, or at a corner.
static VtuField any_defect(Scope *scope, const Mesh *mesh, const Survey *survey) {
    const Cells *cells = &mesh->cells[survey->dimension];
    uint16_t *marks = COPY(scope, survey->cell_marks, cells->count);
    for (Index k = 0; k < (survey->dimension + 1) * cells->count; k++)
        marks[k / (survey->dimension + 1)] |= survey->vertex_marks[cells->corners[k]];
    return mask_of(scope, "any_defect", marks, cells->count, ~0U);
}

// Cells of lower dimensions would hide the skin.
void report_as_fields(Scope *scope, FILE *stream, const Mesh *mesh, const Survey *survey) {
    Mesh bare = {.vertex_count = mesh->vertex_count, .points = mesh->points};
    const Index count = (bare.cells[survey->dimension] = mesh->cells[survey->dimension]).count;
    VtuFields on_vertices = {0}, on_cells = {0};
    if (survey->dimension >= TRIANGLES) {
        double *least = NEW(scope, double, count), *greatest = NEW(scope, double, count);
        for (Index cell = 0; cell < count; cell++)
            survey_angles(survey, mesh, cell, &least[cell], &greatest[cell]);
        *APPEND(scope, on_cells) = (VtuField){"radius_ratio", survey->radius_ratios};
        *APPEND(scope, on_cells) = (VtuField){angle_key(survey, false), least};
        *APPEND(scope, on_cells) = (VtuField){angle_key(survey, true), greatest};
    }
    *APPEND(scope, on_cells) = any_defect(scope, mesh, survey);
    for (int defect = 0; defect < DEFECTS; defect++) {
        const char *key = DEFECT_NAMES[defect].key;
        if (DEFECT_NAMES[defect].is_on_vertices)
            *APPEND(scope, on_vertices) =
                mask_of(scope, key, survey->vertex_marks, mesh->vertex_count, 1U << defect);
        else
            *APPEND(scope, on_cells) = mask_of(scope, key, survey->cell_marks, count, 1U << defect);
    }
    write_vtu_with_fields(scope, &bare, on_vertices, on_cells, stream);
}
