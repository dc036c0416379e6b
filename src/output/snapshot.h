// The state, with what the results derive from it.
#pragma once

#include "contact/contact.h"
#include "model/reduced/holds.h"
#include "model/stress.h"

typedef struct {
    const Model *model;
    const State *state;
    bool is_moving;
    double energy[ROLE_COUNT]; // this rank's share
    Vec3 *imbalance;
    TensorField stress;
    ContactReport contact;
} Snapshot;

// Collective. The model must be at the state's time.
static inline Snapshot take_snapshot(Scope *scope, const Model *model, const Contact *contact,
                                     const State *state, bool moving) {
    Snapshot snapshot = {model, state, moving, .imbalance = model_field(scope, model)};
    const Forces forces = state_imbalance(model, state, moving, snapshot.imbalance);
    reduced_find_reactions(model, state, moving, snapshot.imbalance);
    for (int role = 0; role < ROLE_COUNT; role++)
        snapshot.energy[role] = forces.energy[role];
    snapshot.stress =
        model_tensor(scope, model, (Point){state->u, moving ? state->v : NULL}, TENSOR_STRESS);
    snapshot.contact = *contact_report(contact);
    return snapshot;
}
