#include "cli/session.h"

#include <petscsys.h>
#include <string.h>

void require(Scope *scope, const Pliant *pliant, PliantStatus status) {
    if (status == PLIANT_OK)
        return;
    Diagnostics *diagnostics = scope_diagnostics(scope);
    diagnostics->outcome = (Outcome)status;
    snprintf(diagnostics->message, MESSAGE_SIZE, "%s", pliant_message(pliant));
    fail_again(scope);
}

static void destroy(void *pliant) {
    pliant_destroy(pliant);
}

Pliant *open_library(Scope *scope, PliantObserver observer) {
    Pliant *pliant = pliant_create(MPI_COMM_WORLD, observer);
    if (!pliant)
        fail_system(scope, "out of memory");
    scope_defer(scope, destroy, pliant);
    require(scope, pliant, pliant_share_petsc_options(pliant));
    return pliant;
}

Pliant *open_scene(Scope *scope, const Arguments *arguments, PliantObserver observer) {
    Pliant *pliant = open_library(scope, observer);
    require(scope, pliant,
            pliant_load(pliant, arguments->file, arguments->overrides.items,
                        arguments->overrides.count));
    return pliant;
}

const char *default_folder(Scope *scope, const char *scene, const char *ending) {
    const char *slash = strrchr(scene, '/'), *name = slash ? slash + 1 : scene;
    const char *dot = strrchr(name, '.');
    return scope_format(scope, "%.*s%s.out",
                        (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name,
                        ending);
}

void warn_of_unused_options(void) {
    PetscInt count = 0;
    char **names, **values;
    if (PetscOptionsLeftGet(NULL, &count, &names, &values))
        return;
    for (PetscInt n = 0; n < count; n++)
        if (strncmp(names[n], "options_", 8) != 0) // which PETSc reads when it ends
            fprintf(stderr, "warning: nothing used the PETSc option -%s\n", names[n]);
    (void)PetscOptionsLeftRestore(NULL, &count, &names, &values);
}
