// A scene as the user described it, validated as far as can be done without its meshes.
#pragma once

#include "base/expression.h"
#include "base/file.h"
#include "mesh/source.h"
#include "meshing/fill.h"
#include "physics/material.h"

typedef enum {
    WHERE_ALL,
    WHERE_EXPRESSION,
    WHERE_GROUP,
    WHERE_BOX,
    WHERE_NEAR,
    WHERE_ENDS
} SelectionKind;

typedef enum { FIRST_END, LAST_END, BOTH_ENDS } Ends;

typedef struct {
    Place place; // of `where`, or of its owner if that is left out
    SelectionKind kind;
    const Expression *expression; // in x, y, z
    const char *group;
    Vec3 min, max, point;
    Ends ends;
} Selection;

enum { LIMIT_MOTION_DEPTH = 32 };

// Turn, then translate, and then move as the parent does; the expressions are in t.
typedef struct Motion {
    bool given;
    Vec3 axis, center;         // the axis has unit length
    const Expression *degrees; // NULL without a turn
    VectorExpression translate;
    const struct Motion *parent; // or NULL
    bool is_relative;            // it counts from its pose at t = 0
} Motion;

static inline bool motion_turns(const Motion *motion) {
    return motion->degrees || (motion->parent && motion_turns(motion->parent));
}

// What a body is to follow: a film, if that has a path, and else a displacement in x, y, z, t.
typedef struct {
    bool given;
    FilmSource film;
    VectorExpression displacement;
} SceneGuide;

typedef struct {
    Place place, patches_place;
    SceneGuide guide;
    Selection where;
    int patches;         // 0: auto
    double max_traction; // 0: auto
    double until;        // infinite if it never ends
} SceneTrack;

// Coulomb's static and kinetic coefficients. The second is never the larger.
typedef struct {
    bool given;
    double sticking, sliding;
} Friction;

typedef struct {
    Place place;
    const char *group;
    Material material;
} SceneRegion;

typedef struct {
    Place place;
    VectorExpression displacement, velocity; // in x, y, z; t is 0
    Vec3 angular_velocity;                   // radians per time, about the body's centre of mass
    double jitter;
    int seed;
} SceneInitial;

enum { LIMIT_REDUCED_MODES = 100 };

typedef struct {
    Place place;
    int modes; // 0 if the body is not reduced
    bool derivatives, is_cached;
    const char *cache; // the folder, or NULL for the usual one
} SceneReduce;

typedef struct {
    Place place;
    const char *name;
    BodyType type;
    MeshSource mesh;
    FillRequest fill;  // of the file of `mesh`, if it asks for vertices
    Material material; // no model when the regions are to cover every cell
    int region_count;
    const SceneRegion *regions;
    SceneInitial initial;
    double mass_damping, stiffness_damping;
    Friction friction;
    double strain_limit; // 0 for none
    Place limit_place;
    SceneReduce reduce;
    SceneGuide sequence; // that its `mesh` is the first file of
    SceneTrack track;
} SceneBody;

// All the materials of a shell have one model.
static inline const Material *first_material(const SceneBody *body) {
    return body->material.model ? &body->material : &body->regions[0].material;
}

// Along each direction, a vertex has its `displacement` if given. Else it goes with `follow`, or
// stays where it starts, and `motion` moves it from there. `free` entries and `symmetry` arrive as
// directions.
typedef struct {
    Place place;
    const char *name;
    int body;
    Selection where;
    int direction_count;
    Vec3 directions[3]; // of unit length and independent
    bool has_displacement;
    VectorExpression displacement;
    SceneGuide follow;
    Motion motion;
    double until; // infinite if never released
    bool clamps, is_symmetry;
    const Expression *twist; // of a rod's clamp, or NULL
    // What it attaches to, as a collider, or UNATTACHED. An obstacle lends it its `motion`. A body
    // leaves it no directions: it ties the vertices instead.
    int target;
} SceneConstraint;

enum { UNATTACHED = -1 };

static inline bool constraint_moves(const SceneConstraint *constraint) {
    return constraint->motion.given || constraint->follow.given ||
           vector_variables(&constraint->displacement) & USES_TIME;
}

typedef enum { LOAD_FORCE, LOAD_TRACTION, LOAD_PRESSURE, LOAD_WIND, LOAD_MOMENT } LoadKind;

typedef struct {
    Place place;
    const char *name;
    int body;
    Selection where;
    LoadKind kind;
    VectorExpression vector; // a force or moment in t, or a traction or the wind in x, y, z, t
    const Expression *pressure;
    double drag;
} SceneLoad;

typedef enum {
    OBSTACLE_PLANE,
    OBSTACLE_SPHERE,
    OBSTACLE_BOX,
    OBSTACLE_CAPSULE,
    OBSTACLE_MESH,
    OBSTACLE_SDF,
    OBSTACLE_KINDS
} ObstacleKind;

extern const char *const obstacle_kind_names[OBSTACLE_KINDS];

typedef struct {
    Place place;
    const char *name;
    ObstacleKind kind;
    bool inside; // the free side is the inner one
    Motion motion;
    Friction friction;

    // The shapes that the scene itself describes, with their `transform` applied.
    Vec3 point, normal; // of a plane: of unit length, and to the free side whatever `inside` is
    Vec3 ends[2];       // of a capsule's axis; both are a sphere's centre
    double radius;
    Vec3 center, half_size; // of a box
    Mat3 axes;              // its rows are the box's: orthonormal and right-handed

    // A mesh; or the place, path and transform of a distance grid.
    MeshSource source;
    Selection where;
    double fps, start; // of a sequence, whose file name has one `*`; fps is 0 for a single file
} SceneObstacle;

typedef enum { CONTACT_NONE, CONTACT_PENALTY, CONTACT_BARRIER } ContactMethod;

typedef struct {
    ContactMethod method;
    bool given; // whether the scene has a `contact` key
    bool self;
    double stiffness; // 0: from the mesh
    double distance;  // under a barrier, 0: from the mesh
    Friction friction;
    int exclusion_count;
    const int64_t *exclusions; // for scene_joins()
} SceneContact;

// Checkpoints hold these values, so new ones go last.
typedef enum { NEWMARK, GENERALIZED_ALPHA, BACKWARD_EULER, STATIC, RUNGE_KUTTA } Integrator;

typedef struct {
    Place place;
    Integrator integrator;
    double beta, gamma, rho_inf;
    double step;       // 0: auto; with Runge and Kutta, the longest
    double start, end; // on the clock of the whole run
    int retries;       // how many times a failing step may be halved
    double tolerance;  // of Runge and Kutta's error in a step
} SceneStage;

static inline bool stage_is_explicit(const SceneStage *stage) {
    return stage->integrator == RUNGE_KUTTA || (stage->integrator == NEWMARK && stage->beta == 0);
}

// Whether it is implicit, and keeps some of a vibration that is too fast for its step.
static inline bool stage_may_ring(const SceneStage *stage) {
    if (stage->integrator == NEWMARK)
        return !stage_is_explicit(stage);
    return stage->integrator == GENERALIZED_ALPHA && stage->rho_inf > 0;
}

typedef struct {
    Place place; // of `petsc`
    double tolerance;
    bool tolerance_is_auto;
    int newton_steps;  // 0: until converged
    const char *petsc; // "" for none
} SceneSolver;

// What a frame may hold besides `position`.
typedef enum {
    FIELD_DISPLACEMENT,
    FIELD_VELOCITY,
    FIELD_STRESS,
    FIELD_CELL_STRESS,
    FIELD_VON_MISES,
    FIELD_CONTACT_FORCE,
    FIELD_RANK,
    FIELD_STRAIN,
    FIELD_BENDING_MOMENT,
    FIELD_MATERIAL_FRAME,
    FIELD_TWIST,
    FIELD_TENSION,
    FIELD_PATCH,
    FIELD_GUIDE,
    FIELD_COUNT
} Field;

extern const char *const field_names[FIELD_COUNT];

typedef struct {
    Place place;
    const char *name;
    int body;
    Vec3 at;
    bool stress;
} SceneProbe;

typedef struct {
    double every;      // 0: the first and last frames only; negative: auto
    int history_every; // 0: auto
    bool fields[FIELD_COUNT];
    int probe_count;
    const SceneProbe *probes;
} SceneOutput;

typedef struct {
    double every, wall_minutes; // 0: never
    int keep;
} SceneCheckpoint;

typedef struct {
    const char *path;
    Place gravity_place;
    VectorExpression gravity;
    int body_count, constraint_count, load_count, obstacle_count, stage_count;
    const SceneBody *bodies;
    const SceneConstraint *constraints;
    const SceneLoad *loads;
    const SceneObstacle *obstacles;
    const SceneStage *stages;
    SceneContact contact;
    SceneSolver solver;
    SceneOutput output;
    SceneCheckpoint checkpoint;
    // YAML with overrides and defaults filled in and absolute paths: it runs again from anywhere.
    const char *as_run;
    struct Node *tree; // the same, with where the user wrote each value (scene/node.h)
} Scene;

static inline const SceneStage *last_stage(const Scene *scene) {
    return &scene->stages[scene->stage_count - 1];
}

// NULL if there is none.
static inline const SceneStage *first_explicit_stage(const Scene *scene) {
    for (int i = 0; i < scene->stage_count; i++)
        if (stage_is_explicit(&scene->stages[i]))
            return &scene->stages[i];
    return NULL;
}

// What may collide is numbered: the bodies, and then the obstacles.
static inline const char *collider_name(const Scene *scene, int collider) {
    return collider < scene->body_count ? scene->bodies[collider].name
                                        : scene->obstacles[collider - scene->body_count].name;
}

bool scene_body_has_field(const SceneBody *body, Field field);

static inline bool ties_to_body(const Scene *scene, const SceneConstraint *constraint) {
    return constraint->target != UNATTACHED && constraint->target < scene->body_count;
}

// Whether a constraint ties a body to another, or another to it, at some time after `time`.
bool scene_ties(const Scene *scene, int body, double time);

static inline bool scene_has(const Scene *scene, BodyType type) {
    for (int b = 0; b < scene->body_count; b++)
        if (scene->bodies[b].type == type)
            return true;
    return false;
}

static inline bool scene_tracks(const Scene *scene) {
    for (int b = 0; b < scene->body_count; b++)
        if (scene->bodies[b].track.guide.given)
            return true;
    return false;
}

static inline bool scene_reduces(const Scene *scene) {
    for (int b = 0; b < scene->body_count; b++)
        if (scene->bodies[b].reduce.modes > 0)
            return true;
    return false;
}

// Whether two colliders, which may be one, feel each other. Two obstacles never do.
bool scene_joins(const Scene *scene, int a, int b);
// A collider's own value overrides the scene's, and two own values meet at their geometric mean.
Friction scene_friction(const Scene *scene, int a, int b);

enum { LIMIT_SCENE_BYTES = 4 << 20, LIMIT_FRAMES = 1000 * 1000 };
#define LIMIT_STEPS 1e12

typedef enum { FOR_STEPS, FOR_MODES } Purpose;

// `text` is the content of `path`; each override is KEY=VALUE. Opens no file, so that every rank
// comes to the same result or the same failure.
const Scene *scene_parse_for(Scope *scope, const char *path, Bytes text,
                             const char *const *overrides, int override_count, Purpose purpose);

static inline const Scene *scene_parse(Scope *scope, const char *path, Bytes text,
                                       const char *const *overrides, int override_count) {
    return scene_parse_for(scope, path, text, overrides, override_count, FOR_STEPS);
}
