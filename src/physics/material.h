// The table of material models.
#pragma once

#include "base/expression.h"

typedef enum { BODY_SOLID, BODY_SHELL, BODY_ROD, BODY_RIGID, BODY_TYPES } BodyType;

// Ends with NULL.
extern const char *const body_type_names[BODY_TYPES + 1];

enum { MAX_PARAMETERS = 18, MAX_ENERGIES = 4 };

typedef enum {
    ONE_NUMBER,
    ONE_FIELD, // an expression in x, y, z, which a model has at most one of
    ONE_FLAG,
    ONE_WORD,   // its value is the word's place
    ONE_OR_TWO, // numbers
    THREE_NUMBERS,
    NEXT_IN_LIST, // of the parameter before
    GROUP,        // a map of the parameters that are `in_group`; its value is 1 if it is given
} ParameterForm;

// A value that a model takes from the scene.
typedef struct {
    const char *name, *unit, *meaning;
    double low, high; // may be infinite
    bool low_included, high_included;
    bool optional, in_group;
    ParameterForm form;
    double fallback;
    const char *const *words; // end with NULL
} Parameter;

#define ABOVE_ZERO 0, INFINITY
#define FROM_ZERO 0, INFINITY, .low_included = true

typedef struct Kernel Kernel; // physics/kernel.h

// Where a kernel is evaluated.
typedef enum {
    ON_CELLS,
    ON_CELLS_AND_ANGLES, // a triangle, and the angle of each of its sides
    ON_EDGES,
    ON_HINGES,
    ON_THREADS, // the three kinds of spring (model/shell/springs.h)
    ON_DIAGONALS,
    ON_SPANS,
    STENCIL_KINDS
} StencilKind;

// One summand of a model's energy, with the damping of its rate of strain.
typedef struct {
    StencilKind stencils;
    // Both read the constants that `elastic` prepares. One with no gradient only measures.
    const Kernel *elastic, *damping;
    // Optional: whether there is any of it, and whether it damps without Rayleigh's factor.
    bool (*applies)(const double *parameters);
    bool (*is_viscous)(const double *parameters);
} Energy;

// What a material amounts to, for masses, contact and `pliant check`.
typedef struct {
    double density;    // mass per size of a cell: per volume, area or length
    double wave_speed; // of the fastest wave at rest
    double reach;      // how far the surface stands off the mesh
    double rotary;     // the section's moment of inertia per area, or per length
    double uv_scale;   // the length of a unit of the texture, if that gives the rest shape
} Bulk;

// A solid's energy density is μ times a part for its shape, plus K/2 θ² for a dilatation θ of its
// own. K = λ + 2μ/3 is the bulk modulus.
typedef struct {
    double mu, lambda; // Lamé's, at small strain
    double blend;      // of two parts for the shape, in a model that has two
    double relaxing;   // the share of mu that a Prony series takes in the end
} Moduli;

static inline double bulk_modulus(Moduli moduli) {
    return moduli.lambda + 2 * moduli.mu / 3;
}

static inline Moduli with_moduli(Moduli moduli, double shear, double bulk) {
    return (Moduli){shear, bulk - 2 * shear / 3, moduli.blend, moduli.relaxing};
}

enum { MAX_PRONY_TERMS = 16 };

// The shear modulus relaxes by these shares, each in its own time.
typedef struct {
    int count;
    double shares[MAX_PRONY_TERMS], times[MAX_PRONY_TERMS];
} Prony;

typedef struct {
    const char *name, *summary;
    BodyType type;
    const Parameter *parameters;   // ends with one that has no name
    Energy energies[MAX_ENERGIES]; // ends with one that has no kernel, if not full
    Bulk (*bulk)(const double *parameters, double edge_length);
    // Optional: what is wrong with parameters that are each in range, or NULL.
    const char *(*objection)(const double *parameters);
    Moduli (*moduli)(const double *parameters); // of a solid
    bool is_polynomial; // it is Hooke's law in the small or in Green's strain
    bool may_invert;    // a tet that is turned inside out pushes back
    bool small_turns;   // it is linear, so a body cannot swing round into balance
    bool follows_uv;    // its directions are those of the texture
} MaterialModel;

typedef struct {
    const MaterialModel *model;
    double parameters[MAX_PARAMETERS]; // in the order of the model's
    const Expression *field;           // NULL, or gives the parameter `varying` from place to place
    int varying;
    // Of a solid, whatever its model.
    double viscosity, surface_tension;
    const Prony *prony; // or NULL
} Material;

static inline Material material_at(const Material *material, Vec3 position) {
    Material here = *material;
    if (material->field)
        here.parameters[material->varying] = expression_value(material->field, position, 0);
    return here;
}

// NULL if the material has none there.
const Energy *material_energy(const Material *material, StencilKind kind);

// Whether any of its kernels gives a stress.
bool material_has_stress(const Material *material);

// Ends with NULL.
extern const MaterialModel *const material_models[];
