// The places at which a state is unfit for the barrier, and the message that names them.
#pragma once

#include "contact/start/survey.h"

typedef enum {
    FAULT_CROSSING, // of a triangle; or it touches where no nudge helps
    FAULT_ENCLOSED, // a connected part is on the wrong side of a closed surface
    FAULT_CRAMPED,  // a pair is within its thickness
} FaultKind;

// One fault, or all those of one kind and pair of colliders in a region.
typedef struct {
    FaultKind kind;
    int collider, other;
    GlobalId ids[3]; // a region has its faults' lowest, and the position that goes with them
    Vec3 position;
    int64_t count;
    Bounds bounds;
} Fault;

typedef LIST(Fault) Faults;

static inline Fault fault_at(FaultKind kind, int collider, int other, Vec3 position) {
    return (Fault){kind, collider, other, {0}, position, 1, {position, position}};
}

// NULL if the other is a body.
static inline const SceneObstacle *fault_obstacle(const Scene *scene, const Fault *place) {
    return place->other < scene->body_count ? NULL
                                            : &scene->obstacles[place->other - scene->body_count];
}

static inline bool is_between_sheets(const Scene *scene, const Fault *place) {
    return place->collider < scene->body_count && place->other < scene->body_count &&
           scene->bodies[place->collider].type == BODY_SHELL &&
           scene->bodies[place->other].type == BODY_SHELL;
}

// Collective. Joins the ranks' faults into regions, and adds these to `places`, alike on all ranks.
void places_add(Scope *scope, const Model *model, const Fault *faults, Index count, Faults *places);

// Fails with "OPENING at 2 places: ...; CURE", at the line of the first place's collider unless
// there is another. What the message cannot hold goes to the log.
_Noreturn void places_refuse(const Model *model, Faults places, Place line, const char *opening,
                             const char *cure);
