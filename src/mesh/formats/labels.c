#include "mesh/formats/labels.h"

#include <inttypes.h>

void label_cells(MeshBuilder *builder, Labels *labels, int dimension, Index first, int64_t number) {
    if (number == 0)
        return;
    Scope *scope = builder->scanner->scope;
    int group = id_map_find(&labels->groups[dimension], number);
    if (group == NOT_FOUND) {
        group = builder_add_group(builder, "");
        id_map_insert(scope, &labels->groups[dimension], number, group);
        *APPEND(scope, labels->all) = (Label){number, dimension, group};
    }
    builder_join_group(builder, group, dimension, first);
}

void name_labels(const MeshBuilder *builder, const Labels *labels) {
    static const char *const kinds[DIMENSIONS] = {"point_", "curve_", "surface_", "volume_"};
    for (Index k = 0; k < labels->all.count; k++) {
        const Label *label = &labels->all.items[k];
        int uses = 0;
        for (int d = 0; d < DIMENSIONS; d++)
            uses += id_map_find(&labels->groups[d], label->number) != NOT_FOUND;
        builder->group_names.items[label->group] =
            scope_format(builder->scanner->scope, "%s%" PRId64,
                         uses > 1 ? kinds[label->dimension] : "", label->number);
    }
}
