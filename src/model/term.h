// A term is anything that pushes on the nodes according to their state. The integrators see terms
// only, and the terms nothing of the integrators.
#pragma once

#include "parallel/block_matrix.h"

// Where terms are evaluated. Both arrays hold the ghosts' values too.
typedef struct {
    const Vec3 *u;
    const Vec3 *v;        // NULL in statics, which leaves damping out
    double velocity_rate; // dv/du within the step being solved
    double lag;           // 0, unless v is the mean over so long a time up to u
} Point;

typedef enum {
    ROLE_ELASTIC, // these two have a potential
    ROLE_CONTACT,
    ROLE_DAMPING, // the rest have none
    ROLE_LOAD,
    ROLE_DRAG, // a load that depends on the velocity, and not linearly as damping does
    ROLE_COUNT
} Role;

static inline bool has_potential(Role role) {
    return role <= ROLE_CONTACT;
}

typedef struct {
    double from, to; // the step's times
    double inertia;  // the stiffness that a unit of mass has within it; 0 unless it is implicit
    bool may_be_cut;
} Span;

// What a term says of a displacement, the same on all ranks.
typedef struct {
    bool has_changed;    // its forces there
    bool is_blocked;     // the step may not end there, whatever the residual
    double share;        // of the way there that is known to be free
    const char *trouble; // why the step cannot succeed, or NULL
    bool is_grounded;    // it pushes from outside the bodies, so that they keep no momentum
    // NULL, or for each body the sum of the squares of its single pushes, which may cancel at a
    // node.
    const double *pushes;
    bool goes_beyond_contact; // in that of all terms: one of another role has changed
} Verdict;

// "body 'beam' at rest position (1, 0.1, 0.1)", for messages.
typedef struct {
    char text[800];
} Spot;

// For a term that holds state. Its forces follow a model that stays fixed between revisions, so
// that a line search sees one smooth function. Every method is optional. The arrays need not have
// the ghosts' values, except where this says so.
typedef struct {
    // At the first state of a run, and at one that a program has put in the place of another.
    void (*start)(void *self, const Point *point, double time);
    // Before an implicit step with rods, the start has the ghosts' displacements.
    void (*begin)(void *self, const Point *start, Span span);
    // After each move, be it an explicit step or a `share` of Newton's direction. After the latter
    // u has the ghosts' values.
    Verdict (*revise)(void *self, const Vec3 *u, double share);
    // Why an implicit step may not end where it has converged, or NULL.
    const char *(*object)(void *self);
    // The step ends where it was last revised: at u, which has the ghosts' values.
    void (*commit)(void *self, const Vec3 *u);
    // The state just committed may be shown or saved.
    void (*settle)(void *self);
    // Returns to the state last settled, or read from a checkpoint.
    void (*rewind)(void *self);
    // Of a step that failed: if the term had a part in that, adds it to the spot and gives a cure.
    const char *(*blame)(const void *self, Spot *spot);
} Stepping;

// All ranks call each method together. Each adds to the owned nodes' rows; it may leave junk in the
// ghosts'.
typedef struct {
    // Adds the gradient, the negative of the force. Gives this rank's share of the energy.
    double (*gradient)(void *self, const Point *point, Vec3 *gradient);
    // The rest are optional.
    // Adds the Hessian, moved by `convexity` from the exact one at 0 to a convex one at 1.
    void (*hessian)(void *self, const Point *point, double convexity, BlockMatrix *matrix);
    // The nodes that the Hessian couples, if not just each to itself.
    Cliques (*cliques)(const void *self);
    // Before the first evaluation at a new time.
    void (*set_time)(void *self, double time);
    // Of a term that can stiffen all at once: adds K x for the stiffest K that it may have.
    void (*stiffest)(const void *self, const Vec3 *x, Vec3 *product);
    const Stepping *stepping;
    // Of a term that holds by forces, and stiffens in a step as it must: does so for good.
    void (*make_firm)(void *self);
} TermType;

typedef struct {
    const TermType *type;
    void *self;
    Role role;
    int body; // of an elastic term, or of an Assembly that damps
} Term;
