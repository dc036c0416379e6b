#include "mesh/report.h"

#include "base/json.h"
#include "mesh/formats/formats.h"
#include "mesh/survey.h"

static const char *const CELL_KEYS[DIMENSIONS] = {"points", "segments", "triangles", "tets"};

static const struct {
    const char *key, *label;
} DEFECT_NAMES[DEFECTS] = {
    [UNUSED_NODES] = {"unused_nodes", "unused nodes"},
    [DUPLICATE_CELLS] = {"duplicate", "duplicate cells"},
    [FLAT_CELLS] = {"flat", "flat cells"},
    [INVERTED_CELLS] = {"inverted", "inverted cells"},
    [BOUNDARY_EDGES] = {"boundary_edges", "boundary edges"},
    [NON_MANIFOLD_EDGES] = {"non_manifold_edges", "non-manifold edges"},
    [NON_MANIFOLD_FACES] = {"non_manifold_faces", "non-manifold faces"},
    [NON_ORIENTABLE_TRIANGLES] = {"non_orientable", "non-orientable cells"},
    [FREE_ENDS] = {"free_ends", "free ends"},
};

static bool has_curved_volume(const Survey *survey) {
    return survey->dimension == TETS && survey->order == 2;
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
    }
    json_close(json, '}');
    json_open(json, "defects", '{');
    for (int defect = 0; defect < DEFECTS; defect++)
        json_number(json, DEFECT_NAMES[defect].key, survey->defects[defect]);
    json_close(json, '}');
}

static void write_json(Json *json, const Mesh *mesh, const Survey *survey) {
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

static void print_size(FILE *stream, const Mesh *mesh, const Survey *survey) {
    fprintf(stream, ROW "%d\n", "vertices", survey->vertices);
    for (int d = TETS; d >= POINTS; d--)
        if (mesh->cells[d].count > mesh->implied[d])
            fprintf(stream, ROW "%d%s%s\n", CELL_KEYS[d], mesh->cells[d].count - mesh->implied[d],
                    mesh->cells[d].mid_edges ? ", quadratic" : "",
                    d == TRIANGLES && mesh->uv ? ", with texture coordinates" : "");
    fprintf(stream, ROW "%d\n", "components", survey->components);
    if (survey->volume > 0)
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
    if (survey->dimension >= TRIANGLES)
        fprintf(stream, ROW "least %.3g, mean %.3g (1 is regular, 0 is flat)\n", "radius ratio",
                survey->least_radius_ratio, survey->mean_radius_ratio);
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

void mesh_report(Scope *scope, const char *path, bool json, FILE *stream) {
    Scope *scratch = scope_open(scope);
    const Mesh mesh = mesh_read(scratch, path, (Place){0});
    const Survey survey = mesh_survey(scratch, &mesh);
    if (json) {
        write_json(&(Json){.stream = stream}, &mesh, &survey);
    } else {
        fprintf(stream, "%s\n", path);
        print_size(stream, &mesh, &survey);
        print_shape(stream, &survey);
        print_groups(stream, &mesh);
        print_defects(stream, &survey);
    }
    scope_close(scratch);
}
