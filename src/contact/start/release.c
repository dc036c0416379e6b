#include "contact/start/release.h"

#include "contact/barrier/fit.h"
#include "contact/search/attachments.h"
#include "contact/start/start.h"
#include "model/clock.h"

void release_keep(const Contact *contact) {
    const Model *model = contact->model;
    for (int c = 0; c < model->scene->constraint_count; c++)
        if (model->scene->constraints[c].target != UNATTACHED)
            KEEP(model->registry,
                 scope_format(model->scope, "constraints/%s/bond",
                              model->scene->constraints[c].name),
                 contact->surface->bonds[c]);
}

static void set_bonds(const Contact *contact, const int *constraints, int count, int bond) {
    for (int k = 0; k < count; k++)
        contact->surface->bonds[constraints[k]] = bond;
}

// All of them, or none. The marks are left as they were tried.
static bool try_parting(const Contact *contact, const int *constraints, int count) {
    set_bonds(contact, constraints, count, BOND_PARTED);
    attachments_mark(contact->surface);
    Scope *scratch = scope_open(contact->model->scope);
    const bool is_clear =
        !has_barrier(contact) || start_nudge(scratch, contact, contact->span.to).count == 0;
    scope_close(scratch);
    if (!is_clear)
        set_bonds(contact, constraints, count, BOND_LEAVING);
    return is_clear;
}

// By halves, so that one that crosses holds back no other.
static void release(const Contact *contact, const int *constraints, int count) {
    if (count == 0 || try_parting(contact, constraints, count))
        return;
    const Scene *scene = contact->model->scene;
    const SceneConstraint *given = &scene->constraints[*constraints];
    if (count > 1) {
        release(contact, constraints, count / 2);
        release(contact, constraints + count / 2, count - count / 2);
        return;
    }
    warn(contact->model->scope,
         "as constraint '%s' ends at t = %g, body '%s' crosses '%s', and passes through it there "
         "until they have come apart; if it is to rest on it, attach it with a gap",
         given->name, contact->span.to, scene->bodies[given->body].name,
         collider_name(scene, given->target));
}

void release_attachments(Contact *contact) {
    const Scene *scene = contact->model->scene;
    if (!contact->u)
        return;
    Scope *scratch = scope_open(contact->model->scope);
    LIST(int) due = {0}, leaving = {0};
    for (int c = 0; c < scene->constraint_count; c++) {
        const SceneConstraint *given = &scene->constraints[c];
        if (contact->surface->bonds[c] == BOND_LEAVING)
            *APPEND(scratch, leaving) = c;
        else if (given->target != UNATTACHED && contact->surface->bonds[c] == BOND_HOLDS &&
                 !is_later(scene, given->until, contact->span.to))
            *APPEND(scratch, due) = c;
    }
    const bool have_left = leaving.count > 0 && try_parting(contact, leaving.items, leaving.count);
    release(contact, due.items, due.count);
    scope_close(scratch);
    if (due.count + leaving.count > 0)
        attachments_mark(contact->surface);
    if (due.count == 0 && !have_left)
        return;
    start_place_surface(contact);
    if (has_barrier(contact) && contact_stand(contact, &(Point){contact->u}, contact->span.to))
        fit_shrink(contact);
}
