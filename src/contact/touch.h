// A touch is contact made linear: a spring on q = Σ weights × u + anchor, over up to four nodes.
//
// Along the normal it pushes with stiffness × depth, where depth = −normal·q. Across it, another
// spring holds until its force reaches `grip`, and then slips with that force. Its stretch is
// carried from step to step, so what sticks does not creep.
#pragma once

#include "contact/search/pair.h"
#include "io/registry.h"
#include "parallel/block_matrix.h"

// What a touch hands on to its successor, in the next iteration or step.
typedef struct {
    double push;
    Vec3 drag;   // the force of friction, with the sign of a gradient
    double slid; // how far since it last stuck
    Vec3 normal;
    double stiffness; // that the spring is known to need
    double share;     // of the barrier that it takes
    // Of a penalty spring on a triangle: how far behind that the vertex is, and the depth that it
    // came with from the side, which does not count.
    double sunk, excused;
    // Recent means, of a penalty spring's push and of whether it slips; see sliding.c. After an
    // implicit step the first is the push that it gave in the last solve.
    double mean_push, slipping;
} Memory;

typedef struct {
    // They name it on any partition: its corners' ids, the first being that of nodes[0], and a
    // label.
    GlobalId ids[RECORD_IDS];
    Memory memory;
    int size;
    Index nodes[4];
    double weights[4];
    Vec3 anchor;
    double stiffness, shear;  // along the normal, and across it
    double friction;          // the grip is friction × memory.push
    bool may_pull;            // for this iteration, since it pushed in the last
    bool has_linear_friction; // about `slip`, which is then where the step is expected to end

    // Where it was made.
    Vec3 slip;
    double lack; // its depth, less that at which it has the push in its memory
    double gap, energy;

    // For the barrier's next revision.
    Candidate pair;
    Closest closest;
    Vec3 approach;  // the part of its way in the step that is no slip, however its normal turns
    int age;        // in revisions
    double margin;  // added to the gap that it aims at
    bool is_kept;   // though it is out of range
    bool is_astray; // pushes from out of range
    bool is_deep;   // far below the gap that it aims at
} Touch;

// The label has the collider that nodes[0] touches, and how many corners each side has. A wall has
// none, and its number for the second id.
enum { LABEL = RECORD_IDS - 1 };

static inline GlobalId touch_label(int other, int own_corners, int other_corners) {
    return 100 * (GlobalId)other + 10 * own_corners + other_corners;
}

static inline int touch_other(const Touch *touch) {
    return (int)(touch->ids[LABEL] / 100);
}

static inline int touch_other_corners(const Touch *touch) {
    return (int)(touch->ids[LABEL] % 10);
}

// They rise by their ids.
typedef struct {
    Scope *scope; // their own, or NULL
    Touch *items;
    Index count;
    Index *first; // of those of each of the surface's own vertices
} Touches;

// The touches of one of the surface's own vertices.
typedef struct {
    const Touch *begin, *end;
} TouchRun;

static inline TouchRun touches_of(const Touches *touches, Index vertex) {
    return touches->count == 0 ? (TouchRun){0}
                               : (TouchRun){touches->items + touches->first[vertex],
                                            touches->items + touches->first[vertex + 1]};
}

// Normals with a cosine above this are of one surface, and their touches much alike.
#define ALIKE_COSINE 0.7

int compare_touches(const void *a, const void *b);

// Of the touches of one vertex, the one with these ids, or NULL.
const Touch *touches_find(const Touches *touches, Index vertex, const GlobalId *ids);
// The one that pushes hardest of those that are much like `touch`, or NULL.
const Touch *touches_find_alike(const Touches *touches, Index vertex, const Touch *touch);

typedef struct {
    double push, energy;
    Vec3 drag;
    double slid; // in this step
} Response;

// At displacements u of the points.
Response touch_respond(const Touch *touch, const Vec3 *u);
Vec3 touch_slip(const Touch *touch, const Vec3 *u);

// Replaces its law of friction by the tangent at this slip.
void touch_linearize_friction(Touch *touch, Vec3 slip);

// The gradient by q.
static inline Vec3 response_gradient(const Touch *touch, Response response) {
    return add_scaled(response.drag, -response.push, touch->memory.normal);
}

// The same for the forces that a touch remembers.
static inline Vec3 memory_gradient(const Memory *memory) {
    return add_scaled(memory->drag, -memory->push, memory->normal);
}

// The Hessian by q. False if it is zero.
bool touch_stiffness(const Touch *touch, const Vec3 *u, Mat3 *stiffness);

// Puts into its memory the forces with which a step ends at u.
void touch_remember(Touch *touch, const Vec3 *u);

// The same after one linear solve. If that has turned its friction round, it has come to rest.
void touch_remember_lone_solve(Touch *touch, const Vec3 *u);

// Puts into its memory the forces that Newton's method foresees, having taken `share` of its
// direction to u.
void touch_foresee(Touch *touch, const Vec3 *u, double share);
