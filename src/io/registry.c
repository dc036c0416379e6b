#include "io/registry.h"

#include <string.h>

typedef struct {
    Dataset dataset;
    const Slab *slab; // NULL for a number
    void *values;
    Records *records; // instead of values
    bool *is_used;    // NULL if it always is
} Variable;

struct Registry {
    Scope *scope;
    const Team *team;
    LIST(Variable) variables;
    bool *condition; // of those that are kept next
};

Registry *registry_create(Scope *scope, const Team *team) {
    Registry *registry = NEW(scope, Registry, 1);
    *registry = (Registry){scope, team};
    return registry;
}

static void keep(Registry *registry, Variable variable) {
    variable.dataset.name = scope_format(registry->scope, "%s", variable.dataset.name);
    variable.is_used = registry->condition;
    *APPEND(registry->scope, registry->variables) = variable;
}

void keep_only_if(Registry *registry, bool *is_used) {
    registry->condition = is_used;
}

void keep_rows(Registry *registry, const char *name, const Slab *slab, RowShape shape, void *rows) {
    keep(registry, (Variable){dataset_by_slab(name, shape, slab), slab, rows});
}

void keep_records(Registry *registry, const char *name, const Slab *owners, Records *records) {
    keep(registry, (Variable){{name}, owners, .records = records});
}

void keep_number(Registry *registry, const char *name, NumberType type, void *number) {
    keep(registry, (Variable){dataset_of_all(registry->team, name, type, 1), NULL, number});
}

void registry_write(const Registry *registry, ParallelFile *file) {
    for (Index k = 0; k < registry->variables.count; k++) {
        const Variable *variable = &registry->variables.items[k];
        const Dataset dataset = variable->dataset;
        if (variable->is_used && !*variable->is_used)
            continue;
        if (variable->records)
            records_write(registry->team, file, dataset.name, variable->slab, variable->records);
        else if (variable->slab)
            file_dataset(file, "", dataset.name, variable->slab, dataset.shape, variable->values);
        else
            file_values(file, dataset, variable->values);
    }
}

typedef struct {
    const Registry *registry;
    const StoredFile *file;
    bool *present;
} Search;

static void find_variables(void *argument) {
    const Search *search = argument;
    for (Index k = 0; k < search->registry->variables.count; k++)
        search->present[k] =
            stored_has(search->file, search->registry->variables.items[k].dataset.name);
}

static void *load(Scope *scope, const Team *team, const StoredFile *file,
                  const Variable *variable) {
    if (!variable->records)
        return stored_read(scope, team, file, &variable->dataset);
    const Records records = records_read(scope, team, file, variable->dataset.name, variable->slab);
    return COPY(scope, &records, 1);
}

static void restore(const Team *team, const Variable *variable, void *stored) {
    if (variable->records) {
        const Records *found = stored;
        memcpy(records_reset(variable->records, found->count), found->items,
               (size_t)found->count * sizeof(Record));
        return;
    }
    const size_t size = row_size(variable->dataset.shape);
    if (variable->slab) {
        slab_fetch(variable->slab, size, stored, variable->values);
        return;
    }
    MPI_Bcast(stored, (int)size, MPI_BYTE, 0, team->comm);
    memcpy(variable->values, stored, size);
}

void registry_read(const Registry *registry, const StoredFile *file) {
    Scope *scratch = scope_open(registry->scope);
    const Variable *variables = registry->variables.items;
    const Index count = registry->variables.count;
    Search search = {registry, file, NEW(scratch, bool, count)};
    team_attempt(registry->team, scratch, find_variables, &search);
    void **stored = NEW(scratch, void *, count);
    for (Index k = 0; k < count; k++)
        if (search.present[k])
            stored[k] = load(scratch, registry->team, file, &variables[k]);
    for (Index k = 0; k < count; k++)
        if (variables[k].is_used)
            *variables[k].is_used = false;
    for (Index k = 0; k < count; k++) {
        if (search.present[k])
            restore(registry->team, &variables[k], stored[k]);
        if (variables[k].is_used)
            *variables[k].is_used |= search.present[k];
    }
    scope_close(scratch);
}
