#include "mesh/formats/gmsh/gmsh.h"

#include <inttypes.h>

static void read_entity(Gmsh *gmsh, int dimension) {
    Scope *scope = gmsh->scanner->scope;
    const int64_t tag = gmsh_int(gmsh, "an entity's tag");
    for (int k = 0; k < (dimension == POINTS ? 3 : 6); k++)
        gmsh_real(gmsh, "a bound of the entity");

    const Index group_count = gmsh_count(gmsh, 1, "physical tags");
    if (group_count > LIMIT_GROUPS_PER_CELL)
        scan_fail(gmsh->scanner, "entity %" PRId64 " is in %d groups, past the limit of %d", tag,
                  group_count, LIMIT_GROUPS_PER_CELL);
    id_map_insert(scope, &gmsh->entities[dimension], tag, gmsh->entity_groups.count);
    const Index count_at = gmsh->entity_groups.count;
    *APPEND(scope, gmsh->entity_groups) = 0;
    for (Index k = 0; k < group_count; k++) {
        const int64_t physical = gmsh_int(gmsh, "a physical tag");
        if (physical == 0) // no group, as in version 2
            continue;
        const int group = gmsh_group(gmsh, dimension, physical);
        *APPEND(scope, gmsh->entity_groups) = group;
        gmsh->entity_groups.items[count_at]++;
    }

    if (dimension > POINTS)
        for (Index left = gmsh_count(gmsh, 1, "bounding entities"); left > 0; left--)
            gmsh_int(gmsh, "a bounding entity's tag");
}

void gmsh4_read_entities(Gmsh *gmsh) {
    Index counts[DIMENSIONS];
    for (int d = 0; d < DIMENSIONS; d++)
        counts[d] = gmsh_count(gmsh, 5, "entities");
    for (int d = 0; d < DIMENSIONS; d++)
        for (Index i = 0; i < counts[d]; i++)
            read_entity(gmsh, d);
}

// All the tags, and then all the coordinates.
static Index read_node_block(Gmsh *gmsh) {
    const int dimension = gmsh_dimension(gmsh);
    gmsh_int(gmsh, "an entity's tag");
    const int parameter_count = gmsh_int(gmsh, "whether nodes are parametric") ? dimension : 0;
    const Index count = gmsh_count(gmsh, 4, "nodes");

    Scope *scratch = scope_open(gmsh->scanner->scope);
    int64_t *tags = NEW(scratch, int64_t, count);
    for (Index i = 0; i < count; i++) {
        tags[i] = gmsh_size(gmsh, "a node's tag");
        gmsh_name_node(gmsh, tags[i], gmsh->builder->points.count + i);
    }
    for (Index i = 0; i < count; i++) {
        gmsh_begin_record(gmsh);
        builder_add_vertex(gmsh->builder, gmsh_point(gmsh), tags[i]);
        for (int k = 0; k < parameter_count; k++)
            gmsh_real(gmsh, "a parametric coordinate");
        gmsh_end_record(gmsh, "the node");
    }
    scope_close(scratch);
    return count;
}

static Index read_element_block(Gmsh *gmsh) {
    const int dimension = gmsh_dimension(gmsh);
    const Index entity = id_map_find(&gmsh->entities[dimension], gmsh_int(gmsh, "an entity's tag"));
    const ElementType *type = gmsh_element_type(gmsh);
    const Index count = gmsh_count(gmsh, 1 + type->node_count, "elements");

    const Index first = gmsh->builder->cells[type->dimension].ids.count;
    for (Index i = 0; i < count; i++) {
        gmsh_begin_record(gmsh);
        gmsh_read_element(gmsh, type, gmsh_size(gmsh, "an element's tag"));
        gmsh_end_record(gmsh, "the element");
    }
    // $Entities is optional, and then no element is in a group.
    const int *groups = gmsh->entity_groups.items;
    for (int k = 1; entity != NOT_FOUND && k <= groups[entity]; k++)
        builder_join_group(gmsh->builder, groups[entity + k], type->dimension, first);
    return count;
}

static void read_blocks(Gmsh *gmsh, Index (*read_block)(Gmsh *), const char *items) {
    const Index block_count = gmsh_count(gmsh, 4, "blocks");
    const Index claimed = gmsh_count(gmsh, 2, items);
    const Scanner header = *gmsh->scanner;
    gmsh_size(gmsh, "the lowest tag");
    gmsh_size(gmsh, "the highest tag");
    int64_t found = 0;
    for (Index block = 0; block < block_count; block++)
        found += read_block(gmsh);
    if (found != claimed)
        scan_fail(&header, "the header claims %d %s, but its blocks hold %" PRId64, claimed, items,
                  found);
}

void gmsh4_read_nodes(Gmsh *gmsh) {
    read_blocks(gmsh, read_node_block, "nodes");
}

void gmsh4_read_elements(Gmsh *gmsh) {
    read_blocks(gmsh, read_element_block, "elements");
}
