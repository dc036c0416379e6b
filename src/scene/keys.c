// The table of keys, from the smallest values up to the scene.
#include "scene/keys.h"

#include "scene/presets.h"
#include "scene/scene.h"

#include <limits.h>

// The formatter would give each field of a row its own line.
// clang-format off

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define KEYS(...) ((const Key[]){__VA_ARGS__, {0}})
#define TYPE(...) (&(const Type){__VA_ARGS__})
#define EXACTLY(count) .least_items = (count), .most_items = (count)
#define FROM_TO(low, high) (&(const Range){low, high, true, true})

// Numbers and vectors

static const Range above_zero = {0, INFINITY, false, false};
static const Range from_zero = {0, INFINITY, true, false};
static const char *const automatic[] = {"auto", NULL};

static const Type number = {.scalar = SCALAR_NUMBER};
static const Type positive = {SCALAR_NUMBER, .range = &above_zero};
static const Type positive_or_auto = {SCALAR_NUMBER, .range = &above_zero, .words = automatic};
static const Type non_negative = {SCALAR_NUMBER, .range = &from_zero};
static const Type non_negative_or_auto = {SCALAR_NUMBER, .range = &from_zero, .words = automatic};
static const Type whole = {SCALAR_INTEGER, .range = FROM_TO(0, INT_MAX)};
static const Type text = {.scalar = SCALAR_TEXT};
static const Type path = {.scalar = SCALAR_PATH};
static const Type flag = {.scalar = SCALAR_FLAG};
static const Type vector = {.item = &number, EXACTLY(3)};
static const Type flat_vector = {.item = &number, EXACTLY(2)};

// Values that vary

#define KEYFRAMES_OF(value) {"keyframes", \
    TYPE(.item = TYPE(.first_item = &number, .item = (value), EXACTLY(2)), .least_items = 1), \
    .required = true, \
    .meaning = "Pairs of a rising time and a value: linear between them, constant beyond."}, \
    {"smooth", &flag, .meaning = "Joins them by cubics that ease in and out, and never overshoot."}, \
    {"repeat", &flag, .meaning = "Repeats them for ever; the last value must be the first."}

static const Key number_keys[] = {KEYFRAMES_OF(&number), {0}};
static const Key vector_keys[] = {KEYFRAMES_OF(&vector), {0}};

#define NUMBER_IN(used) \
    SCALAR_NUMBER, .variables = (used), .keys = number_keys, .title = "Keyframed number"
#define VECTOR_OF(component) \
    .item = (component), EXACTLY(3), .keys = vector_keys, .title = "Keyframed vector"

static const Type number_in_time = {NUMBER_IN(USES_TIME)};
static const Type number_field = {NUMBER_IN(USES_POSITION | USES_TIME)};
static const Type free_or_field = {NUMBER_IN(USES_POSITION | USES_TIME), .words = WORDS("free")};
static const Type vector_in_time = {VECTOR_OF(&number_in_time)};
static const Type vector_field = {VECTOR_OF(&number_field)};

// Placing, moving and selecting

#define AXIS_AND_CENTER \
    {"axis", &vector, "The direction of the axis, of any length.", .required = true}, \
    {"center", &vector, "A point on the axis.", .fallback = "[0, 0, 0]"}

static const Type transform = {.title = "Transform", .keys = KEYS(
    {"scale", TYPE(SCALAR_NUMBER, .item = &number, EXACTLY(3)), .fallback = "1",
     .meaning = "Applied first: one factor, or one for each axis. Not zero; negative mirrors."},
    {"rotate", TYPE(.title = "Rotation", .keys = KEYS(
        AXIS_AND_CENTER,
        {"degrees", &number, "The angle, right-handed.", .required = true})),
     .meaning = "Applied second."},
    {"translate", &vector, "Applied last.", .fallback = "[0, 0, 0]"})};

static const Key motion_keys[4];
static const Key motion_keys[] = {
    {"rotate", TYPE(.title = "Turning", .keys = KEYS(
        AXIS_AND_CENTER,
        {"degrees", &number_in_time, "The angle reached, right-handed.", .required = true})),
     .meaning = "Applied first."},
    {"translate", &vector_in_time, .meaning = "Applied second: the offset reached."},
    {"parent", TYPE(SCALAR_TEXT, .title = "Motion", .keys = motion_keys),
     .meaning = "Applied last: another motion, or that of the obstacle or constraint so named."},
    {0}};
static const Type motion = {.title = "Motion", .keys = motion_keys};

static const Type selection = {SCALAR_NUMBER, .variables = USES_POSITION, .title = "Selection",
    .keys = KEYS(
    {"group", &text, "A named group of the mesh.", .alternative = true},
    {"box", TYPE(.item = &vector, EXACTLY(2)), .alternative = true,
     .meaning = "The vertices between a lowest and a highest corner."},
    {"near", &vector, "The one vertex nearest to this point.", .alternative = true},
    {"ends", TYPE(.words = WORDS([FIRST_END] = "first", [LAST_END] = "last", [BOTH_ENDS] = "both")),
     "Of each open strand of a rod.", .alternative = true})};

#define BODY {"body", &text, .meaning = "The body's name; may be left out if there is only one."}
#define WHERE {"where", &selection, .meaning = "The vertices, chosen at rest; all if left out."}

static const Type friction = {SCALAR_NUMBER, .range = &from_zero, .title = "Friction", .keys = KEYS(
    {"static", &non_negative, "The coefficient while sticking.", .required = true},
    {"kinetic", &non_negative, "The coefficient while sliding; no larger.", .required = true})};

#define FRICTION {"friction", &friction, \
    .meaning = "Replaces `contact.friction`. Two own values meet at their geometric mean."}

// Bodies

static const Type cell_count = {SCALAR_INTEGER, .range = FROM_TO(1, LIMIT_CELLS)};

#define CORNERS(corner) \
    {"min", (corner), "The lowest corner.", .required = true}, \
    {"max", (corner), "The highest corner.", .required = true}

#define LATTICE(corner, dimension) KEYS( \
    CORNERS(corner), \
    {"cells", TYPE(.item = &cell_count, EXACTLY(dimension)), .required = true, \
     .meaning = "How many cells lie along each axis."})

static const Type box_lattice = {.title = "Box", .keys = LATTICE(&vector, 3)};
static const Type grid_lattice = {.title = "Grid", .keys = LATTICE(&flat_vector, 2)};

static const Type surface = {.title = "Surface", .keys = KEYS(
    {"points", TYPE(.item = TYPE(SCALAR_NUMBER, .variables = USES_UV), EXACTLY(3)),
     "Where each point is, for u and v from 0 to 1.", .required = true},
    {"cells", TYPE(.item = &cell_count, EXACTLY(2)), "How many lie along u and along v.",
     .required = true},
    {"closed", TYPE(.item = &flag, EXACTLY(2)), .fallback = "[false, false]",
     .meaning = "Whether the side at 1 is joined to that at 0, along u and along v."})};

static const Type curve = {.title = "Curve", .keys = KEYS(
    {"points", TYPE(.item = TYPE(SCALAR_NUMBER, .variables = USES_S), EXACTLY(3)),
     "Where each point is, for s from 0 to 1.", .required = true},
    {"segments", &cell_count, "How many, at even steps of s.", .required = true},
    {"closed", &flag, "Whether the end at 1 is joined to that at 0.", .fallback = "false"})};

#define SEQUENCE_KEYS(of) \
    {"fps", &positive, .only_with = {.key = (of)}, \
     .meaning = "Files per time, of a numbered sequence such as `walk/*.obj`."}, \
    {"start", &number, .only_with = {.key = "fps"}, \
     .meaning = "The time of the sequence's first file; 0 if left out."}

#define MESH_KEYS \
    {"file", &path, "A mesh file.", .alternative = true}, \
    {"group", &text, "Takes only this group of the file.", .only_with = {.key = "file"}}, \
    {"box", &box_lattice, "A solid block, with six tets in each cell.", .alternative = true}, \
    {"grid", &grid_lattice, .alternative = true, \
     .meaning = "A sheet in the plane z = 0, facing +z, with two triangles in each cell."}, \
    {"surface", &surface, "A grid that expressions map into space.", .alternative = true}

#define TEXT_OF(macro) SPELT(macro)
#define SPELT(value) #value

static const Type mesh = {SCALAR_PATH, .title = "Mesh", .keys = KEYS(
    MESH_KEYS,
    {"curve", &curve, "A line that expressions map into space.", .alternative = true},
    {"fill", &path, "A closed surface, which a solid [fills with tets](meshes.md#filling-a-surface).",
     .alternative = true},
    {"vertices", TYPE(SCALAR_INTEGER, .range = FROM_TO(1, LIMIT_FILL_VERTICES)),
     "How many the tets have in all.", .required = true, .only_with = {.key = "fill"}},
    {"gradation", &non_negative, "How fast the tets grow away from fine features; 0 for one size.",
     .fallback = TEXT_OF(DEFAULT_GRADATION), .only_with = {.key = "fill"}},
    {"crease", TYPE(SCALAR_NUMBER, .range = FROM_TO(0, 180)),
     "An edge that turns the surface by more degrees than this is kept.",
     .fallback = TEXT_OF(DEFAULT_CREASE_DEGREES), .only_with = {.key = "fill"}},
    {"seed", &whole, "Picks the mesher's random numbers.", .fallback = "0",
     .only_with = {.key = "fill"}},
    SEQUENCE_KEYS("file"))};

static const Type prony_term = {.title = "Prony term", .keys = KEYS(
    {"g", &non_negative, "The share that relaxes. All add up to at most 1.", .required = true},
    {"tau", &positive, "The time in which it falls by a factor of e.", .required = true})};

const Type material_type = {.title = "Material", .is_material = true, .keys = KEYS(
    {"model", &text,
     .meaning = "One of the models below, whose parameters stand beside it. Needed without `preset`."},
    {"preset", &preset_type,
     .meaning = "[Fills in](presets.md) a `kirchhoff-love` material in SI units; keys beside it "
                "override."},
    {"viscosity", &non_negative,
     .meaning = "Of a solid: η, which adds 2η times the rate of strain to the stress."},
    {"prony", TYPE(.item = &prony_term, .most_items = MAX_PRONY_TERMS),
     .meaning = "Of a solid: how its shear stiffness relaxes from that which the model gives."},
    {"surface_tension", &non_negative, .meaning = "Of a solid: the energy of its skin, per area."})};

static const Type initial = {.title = "Initial state", .keys = KEYS(
    {"displacement", &vector_field, "From the rest shape, at t = 0.", .fallback = "[0, 0, 0]"},
    {"velocity", &vector_field, "At t = 0.", .fallback = "[0, 0, 0]"},
    {"angular_velocity", &vector, .fallback = "[0, 0, 0]",
     .meaning = "Radians per time about the centre of mass, added to `velocity`."},
    {"jitter", &non_negative, .fallback = "0",
     .meaning = "The largest random displacement; on a shell it is along the normal."},
    {"seed", &whole, "Picks the random numbers of `jitter`.", .fallback = "0"})};

static const Type damping = {.title = "Damping", .keys = KEYS(
    {"mass", &non_negative, "Per time: slows all motion.", .fallback = "0"},
    {"stiffness", &non_negative, "A time: slows only the rate of strain.", .fallback = "0"})};

static const Type reduce = {.title = "Reduction", .keys = KEYS(
    {"modes", TYPE(SCALAR_INTEGER, .range = FROM_TO(1, LIMIT_REDUCED_MODES)), .required = true,
     .meaning = "How many shapes each connected part has, beside its rigid motions."},
    {"derivatives", &flag, .fallback = "true",
     .meaning = "Whether they include the modes' derivatives, which large bends need."},
    {"cache", TYPE(SCALAR_PATH, .words = WORDS("auto", "none")), .fallback = "auto",
     .meaning = "The folder that keeps bases. `auto` is pliant/bases in the user's cache.",
     .may_change = CHANGES_FILES})};

#define GUIDE_KEYS \
    {"body", &text, "Of a run: by default the one of the same name, or its only one.", \
     .may_change = CHANGES_MOTION}, \
    {"fps", &positive, "Files per time, of a sequence.", .may_change = CHANGES_MOTION}, \
    {"start", &number, "The time of a sequence's first file, or of a run's time 0; 0 if left out.", \
     .may_change = CHANGES_MOTION}, \
    {"transform", &transform, "Places a run or a sequence.", .may_change = CHANGES_MOTION}

static const Type track = {.title = "Tracking", .keys = KEYS(
    {"guide", TYPE(SCALAR_PATH, VECTOR_OF(&number_field)), .required = true,
     .meaning = "A run's folder, a numbered sequence such as `walk/*.obj`, or a displacement.",
     .may_change = CHANGES_MOTION},
    GUIDE_KEYS,
    {"patches", TYPE(SCALAR_INTEGER, .range = FROM_TO(1, INT_MAX), .words = automatic),
     "How many follow the guide. `auto` is 64, or one for 16 vertices if that is fewer.",
     .fallback = "auto"},
    WHERE,
    {"max_traction", &positive_or_auto, .fallback = "auto", .may_change = CHANGES_MOTION,
     .meaning = "The most force per rest area that keeps a patch on the guide."},
    {"until", &non_negative, "The time at which tracking ends; never if left out.",
     .may_change = CHANGES_MOTION})};

static const Type follow = {.title = "Following", .keys = KEYS(
    {"guide", &path, "A run's folder, or a numbered sequence such as `walk/*.obj`.",
     .required = true},
    GUIDE_KEYS)};

static const Type body = {.title = "Body", .keys = KEYS(
    {"type", TYPE(.words = body_type_names), .required = true,
     .meaning = "A solid is made of tets, a shell of triangles and a rod of segments. A rigid body "
                "is what a closed surface encloses."},
    {"mesh", &mesh, "The rest shape.", .required = true},
    {"transform", &transform, .meaning = "Places the rest shape."},
    {"copies", TYPE(.item = &transform, .least_items = 1),
     .meaning = "Makes the body of these copies of its mesh, each applied after `transform`."},
    {"order", TYPE(SCALAR_INTEGER, .range = FROM_TO(1, 2)),
     .meaning = "The degree of a solid's tets; the file's own if left out."},
    {"refine", TYPE(SCALAR_INTEGER, .range = FROM_TO(0, 20)), .fallback = "0",
     .meaning = "How many times to split every tet into 8, triangle into 4 or segment into 2."},
    {"material", &material_type, .meaning = "Needed unless `regions` covers every cell."},
    {"regions", TYPE(.entry = &material_type, .any_names = true),
     .meaning = "A material for each named group of cells."},
    {"initial", &initial, .meaning = "How the body starts; at rest if left out."},
    {"damping", &damping, .meaning = "Rayleigh's coefficients; none if left out."},
    FRICTION,
    {"strain_limit", &positive,
     .meaning = "Of a shell: the largest principal stretch, less 1, that it may have. Explicit stages limit only the stretch of its edges."},
    {"reduce", &reduce, .meaning = "Moves a solid by a few shapes only, whatever its mesh."},
    {"track", &track, .meaning = "Has a shell follow a guide in the large, and wrinkle freely."})};

// Constraints and loads

static const Type constraint = {.title = "Constraint", .keys = KEYS(
    BODY,
    WHERE,
    {"displacement", TYPE(VECTOR_OF(&free_or_field)), .may_change = CHANGES_MOTION,
     .meaning = "From the rest shape. Without it or `motion`, vertices stay where they start."},
    {"motion", &motion, .may_change = CHANGES_MOTION,
     .meaning = "Moves the vertices rigidly from where they start."},
    {"follow", &follow, .may_change = CHANGES_MOTION,
     .meaning = "Moves each vertex with the nearest point of an animated mesh, before `motion`."},
    {"directions", TYPE(.item = &vector, .least_items = 1, .most_items = 3),
     .meaning = "Holds the vertices along these directions only."},
    {"symmetry", &vector, .meaning = "The normal of a plane of symmetry."},
    {"until", &non_negative, .meaning = "The time of release; never if left out."},
    {"clamp", &flag,
     .meaning = "Holds a shell's slope too, at each edge that is selected, or a rod's tangent and "
                "material frame."},
    {"twist", &number_in_time, .only_with = {.key = "clamp"}, .may_change = CHANGES_MOTION,
     .meaning = "Turns a rod's clamp further: radians, right-handed along the rod."},
    {"attach", &text,
     .meaning = "Ties each vertex to the nearest point of this other body or obstacle."})};

static const Type load = {.title = "Load", .keys = KEYS(
    BODY,
    WHERE,
    {"force", &vector_in_time, "A total, spread over the selection.", .alternative = true},
    {"traction", &vector_field, "Force per rest area.", .alternative = true},
    {"pressure", &number_field, .alternative = true,
     .meaning = "Follows the surface, and pushes against its normal when positive."},
    {"wind", TYPE(.title = "Wind", .keys = KEYS(
        {"velocity", &vector_field, "Of the air.", .required = true},
        {"drag", &non_negative, .required = true,
         .meaning = "Force per area and per squared speed: about 0.7 kg/m³ for a sheet in air."})),
     "Pushes along the normal, by the square of the relative speed along it.", .alternative = true},
    {"moment", &vector_in_time, .alternative = true,
     .meaning = "A total, on a rigid body or on a rod's selected vertices. It keeps its direction."})};

// Obstacles and contact

const char *const obstacle_kind_names[OBSTACLE_KINDS] = {
    [OBSTACLE_PLANE] = "plane", [OBSTACLE_SPHERE] = "sphere", [OBSTACLE_BOX] = "box",
    [OBSTACLE_CAPSULE] = "capsule", [OBSTACLE_MESH] = "mesh", [OBSTACLE_SDF] = "sdf"};

static const Type obstacle = {.title = "Obstacle", .keys = KEYS(
    {"plane", TYPE(.title = "Plane", .keys = KEYS(
        {"point", &vector, "Any point of the plane.", .required = true},
        {"normal", &vector, "Points to the free side; of any length.", .required = true})),
     "A half-space.", .alternative = true},
    {"sphere", TYPE(.title = "Sphere", .keys = KEYS(
        {"center", &vector, "Its middle.", .required = true},
        {"radius", &positive, "Its radius.", .required = true})),
     "A ball.", .alternative = true},
    {"box", TYPE(.title = "Box obstacle", .keys = KEYS(CORNERS(&vector))),
     "A block along the axes, which `transform` may turn.", .alternative = true},
    {"capsule", TYPE(.title = "Capsule", .keys = KEYS(
        {"from", &vector, "One end of the axis.", .required = true},
        {"to", &vector, "The other end.", .required = true},
        {"radius", &positive, "The distance from the axis.", .required = true})),
     "A cylinder with round ends.", .alternative = true},
    {"mesh", TYPE(SCALAR_PATH, .title = "Obstacle mesh",
                  .keys = KEYS(MESH_KEYS, SEQUENCE_KEYS("file"))),
     "Triangles, open or closed, or the skin of tets.", .alternative = true},
    {"sdf", &path, "A grid of signed distances, as `pliant sdf` writes.", .alternative = true},
    SEQUENCE_KEYS("mesh"),
    {"where", &selection, .only_with = {.key = "mesh"},
     .meaning = "Only the triangles with all their corners here collide."},
    {"inside", &flag, "Makes it a container: the inner side is free.", .fallback = "false"},
    {"transform", &transform, .meaning = "Places the obstacle."},
    {"motion", &motion, "Moves it from there.", .may_change = CHANGES_MOTION},
    FRICTION)};

static const Type contact = {.title = "Contact", .keys = KEYS(
    {"method", TYPE(.words = WORDS([CONTACT_NONE] = "none", [CONTACT_PENALTY] = "penalty",
                                   [CONTACT_BARRIER] = "barrier")),
     .meaning = "`barrier` lets nothing cross, and is the default. `penalty` pushes back with "
                "springs, and is the default if any stage is explicit."},
    {"stiffness", &positive_or_auto, .fallback = "auto",
     .meaning = "For `penalty`: force per depth at each vertex; `auto` takes it from the mesh."},
    {"distance", &non_negative_or_auto, .fallback = "auto",
     .meaning = "The gap, beyond the thicknesses, at which forces start. `auto` is 0 for "
                "`penalty`, and comes from the mesh for `barrier`."},
    {"friction", &friction, "Coulomb's coefficient.", .fallback = "0"},
    {"self", &flag, "Whether a body collides with itself, and its copies with each other.",
     .fallback = "true"},
    {"exclude", TYPE(.item = TYPE(.item = &text, EXACTLY(2))),
     .meaning = "Pairs of names, of bodies or obstacles, that pass through each other."})};

// Time and the solver

#define STAGE_KEYS \
    {"integrator", TYPE(.words = WORDS([NEWMARK] = "newmark", \
                                       [GENERALIZED_ALPHA] = "generalized-alpha", \
                                       [BACKWARD_EULER] = "backward-euler", [STATIC] = "static", \
                                       [RUNGE_KUTTA] = "rk")), \
     "How a step is taken; `static` leaves out inertia.", .fallback = "generalized-alpha"}, \
    {"step", &positive_or_auto, \
     .meaning = "The time step; `auto` finds a stable one for `newmark` with `beta: 0`. Required, " \
                "except with `rk`, where it is the longest step."}, \
    {"end", &positive, "The time at which to stop, on the run's clock.", .required = true}, \
    {"beta", &non_negative, "Newmark's β; 0 is explicit.", .fallback = "0.25", \
     .only_with = {"integrator", "newmark"}}, \
    {"gamma", &non_negative, "Newmark's γ; above 1/2 it damps, below it gains energy.", \
     .fallback = "0.5", .only_with = {"integrator", "newmark"}}, \
    {"rho_inf", TYPE(SCALAR_NUMBER, .range = FROM_TO(0, 1)), \
     "The share of a vibration too fast for the step that survives each step.", \
     .fallback = "0", .only_with = {"integrator", "generalized-alpha"}}, \
    {"retries", TYPE(SCALAR_INTEGER, .range = FROM_TO(0, 50)), \
     "How many times a failing implicit step may be halved.", .fallback = "10"}, \
    {"tolerance", TYPE(SCALAR_NUMBER, .range = FROM_TO(1e-14, 0.1)), \
     "The error of a step, relative to the largest displacement and velocity.", \
     .fallback = "1e-5", .only_with = {"integrator", "rk"}}

const Type stage_type = {.title = "Stage", .keys = KEYS(STAGE_KEYS)};
static const Type stages = {.item = &stage_type, .least_items = 1};

static const Type timing = {.title = "Time", .lends_to = "stages", .keys = KEYS(
    STAGE_KEYS,
    {"stages", &stages, .meaning = "The same as `stages` at the top of the scene."})};

static const Type solver = {.title = "Solver", .keys = KEYS(
    {"tolerance", TYPE(SCALAR_NUMBER, .range = &(const Range){0, 1, false, false},
                       .words = automatic),
     "The residual that ends Newton's method, relative to the forces. `auto` is 1e-6, but up to "
     "0.1 for bodies that touch under a barrier, in steps that converge slowly.",
     .fallback = "auto"},
    {"newton_steps", &whole, .fallback = "0",
     .meaning = "How many linearised solves make a step; 0 for as many as `tolerance` needs."},
    {"petsc", &text, "Options for PETSc, such as `-pc_type gamg`.", .fallback = "\"\""})};

// Output

#define FIELD_NAMES \
    [FIELD_DISPLACEMENT] = "displacement", [FIELD_VELOCITY] = "velocity", \
    [FIELD_STRESS] = "stress", [FIELD_CELL_STRESS] = "cell_stress", \
    [FIELD_VON_MISES] = "von_mises", [FIELD_CONTACT_FORCE] = "contact_force", [FIELD_RANK] = "rank", \
    [FIELD_STRAIN] = "strain", [FIELD_BENDING_MOMENT] = "bending_moment", \
    [FIELD_MATERIAL_FRAME] = "material_frame", [FIELD_TWIST] = "twist", [FIELD_TENSION] = "tension", \
    [FIELD_PATCH] = "patch", [FIELD_GUIDE] = "guide"

const char *const field_names[FIELD_COUNT] = {FIELD_NAMES};
static const Type field = {.words = WORDS(FIELD_NAMES, [FIELD_COUNT] = "position")};

static const Type probe = {.title = "Probe", .keys = KEYS(
    BODY,
    {"at", &vector, "A point of the rest shape.", .required = true},
    {"fields", TYPE(.item = TYPE(.words = WORDS("displacement", "stress"))),
     "The displacement is always recorded; `stress` needs a solid or a `kirchhoff-love` shell.",
     .fallback = "[displacement]"})};

static const Type output = {.title = "Output", .keys = KEYS(
    {"every", &non_negative_or_auto, .fallback = "auto",
     .meaning = "The time between frames; 0 keeps only the first and the last."},
    {"history_every", TYPE(SCALAR_INTEGER, .range = FROM_TO(1, INT_MAX), .words = automatic),
     "The steps between rows of the history; `auto` is 1 in an implicit stage, and a row for each "
     "frame in an explicit one.", .fallback = "auto"},
    {"fields", TYPE(.words = WORDS("all"), .item = &field), .fallback = "all",
     .meaning = "What frames hold; `position` is always written."},
    {"probes", TYPE(.entry = &probe), .meaning = "Points that the history follows."})};

static const Type checkpoint = {.title = "Checkpoint", .keys = KEYS(
    {"every", &non_negative, .fallback = "0",
     .meaning = "The simulated time between checkpoints; 0 for none by this clock."},
    {"wall_minutes", &non_negative, .fallback = "30",
     .meaning = "The longest real time without a checkpoint; 0 for no limit."},
    {"keep", TYPE(SCALAR_INTEGER, .range = FROM_TO(1, INT_MAX)),
     "How many of the newest checkpoints stay.", .fallback = "2"})};

const Type scene_type = {.title = "Scene", .keys = KEYS(
    {"gravity", &vector_field, .meaning = "An acceleration; none if left out."},
    {"bodies", TYPE(.entry = &body), "What moves under forces.", .required = true},
    {"constraints", TYPE(.entry = &constraint), .meaning = "What holds or moves vertices."},
    {"loads", TYPE(.entry = &load), "Forces from outside.", .may_change = CHANGES_MOTION},
    {"obstacles", TYPE(.entry = &obstacle), .meaning = "Rigid shapes that bodies run into."},
    {"contact", &contact,
     .meaning = "How things meet. Without it, only a lone solid with no obstacle has no contact."},
    {"time", &timing, .may_change = CHANGES_MOTION,
     .meaning = "The run's one stage, or the defaults of its `stages`."},
    {"stages", &stages, .may_change = CHANGES_MOTION,
     .meaning = "Stages that run in turn. A scene needs these or `time`."},
    {"solver", &solver, "How implicit and static steps are solved.", .fallback = "{}",
     .may_change = CHANGES_MOTION},
    {"output", &output, "What is written, and how often.", .fallback = "{}",
     .may_change = CHANGES_FILES},
    {"checkpoint", &checkpoint, "When the state is saved for `--resume`.", .fallback = "{}",
     .may_change = CHANGES_FILES})};

// clang-format on
