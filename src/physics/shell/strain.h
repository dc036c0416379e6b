// Kernels for an energy in one scalar strain C of a stencil: a stretch, a change of area, a change
// of angle. The stencil's first constant is its weight w.
#pragma once

#include "physics/kernel.h"

enum { STRAIN_WEIGHT };

// C = factor × (q − q̄) for a measure q of the current shape, such as a length.
typedef struct {
    Wide value, factor;
    WideVec edges[MAX_NODES - 1]; // from node 0 to the others, as they are now
} Strain;

typedef struct {
    int nodes;
    Strain (*strain)(const Batch *batch);
    // The derivatives of q by nodes 1 and up, from physics/generated.
    void (*gradient)(const WideVec *edges, WideVec *gradient);
    void (*hessian)(const WideVec *edges, Blocks *blocks);
    // A positive semi-definite part of that Hessian, or NULL to drop all of it.
    void (*convex_hessian)(const WideVec *edges, Blocks *blocks);
} StrainMeasure;

// The tension T that goes with a strain and its rate, and dT/dC within the step.
typedef struct {
    Wide energy, tension, stiffness;
} StrainResponse;

typedef StrainResponse (*StrainLaw)(const Batch *batch, const Strain *strain, Wide rate);

// w C²
ALWAYS_INLINE StrainResponse quadratic(const Batch *batch, const Strain *strain, Wide rate) {
    (void)rate;
    const Wide stiffness = 2 * batch->constants[STRAIN_WEIGHT];
    const Wide tension = stiffness * strain->value;
    return (StrainResponse){tension * strain->value / 2, tension, stiffness};
}

// T = (own + 2 w α) dC/dt, for Rayleigh's factor α.
ALWAYS_INLINE StrainResponse dashpot(const Batch *batch, Wide own, Wide rate) {
    const Wide viscosity = own + 2 * batch->damping * batch->constants[STRAIN_WEIGHT];
    return (StrainResponse){wide(0), viscosity * rate, viscosity * batch->velocity_rate};
}

ALWAYS_INLINE StrainResponse rayleigh(const Batch *batch, const Strain *strain, Wide rate) {
    (void)strain;
    return dashpot(batch, wide(0), rate);
}

ALWAYS_INLINE StrainResponse respond(const Batch *batch, int nodes, StrainLaw law,
                                     const Strain *strain, const WideVec *slope) {
    Wide rate = wide(0);
    for (int n = 1; n < nodes; n++)
        rate += wide_dot(slope[n], wide_sub(batch->v[n], batch->v[0]));
    return law(batch, strain, strain->factor * rate);
}

// T ∇C
ALWAYS_INLINE Wide strain_gradient(const Batch *batch, StrainMeasure measure, StrainLaw law,
                                   WideVec *gradient) {
    const Strain strain = measure.strain(batch);
    WideVec slope[MAX_NODES];
    measure.gradient(strain.edges, slope);
    const StrainResponse response = respond(batch, measure.nodes, law, &strain, slope);
    for (int n = 1; n < measure.nodes; n++)
        gradient[n] = wide_scale(response.tension * strain.factor, slope[n]);
    balance_gradient(measure.nodes, gradient);
    return response.energy;
}

// dT/dC ∇C ∇Cᵀ + T ∇²C. A convex one keeps of the second term only what tension makes positive.
ALWAYS_INLINE void strain_hessian(const Batch *batch, StrainMeasure measure, StrainLaw law,
                                  bool convex, Blocks *blocks) {
    const Strain strain = measure.strain(batch);
    WideVec slope[MAX_NODES];
    measure.gradient(strain.edges, slope);
    const StrainResponse response = respond(batch, measure.nodes, law, &strain, slope);
    const Wide pull = strain.factor * response.tension;
    const Wide stiffness = response.stiffness * strain.factor * strain.factor;
    if (!convex)
        measure.hessian(strain.edges, blocks);
    else if (measure.convex_hessian)
        measure.convex_hessian(strain.edges, blocks);
    else
        clear_blocks(measure.nodes, blocks);
    for (int m = 1; m < measure.nodes; m++)
        for (int n = m; n < measure.nodes; n++) {
            const WideMat curvature =
                mat_scale(convex ? wide_max(pull, wide(0)) : pull, blocks->at[m][n]);
            blocks->at[m][n] = mat_add_outer(curvature, wide_scale(stiffness, slope[m]), slope[n]);
        }
    balance_blocks(measure.nodes, blocks);
}

// Defines the functions name_gradient and name_hessian of a Kernel.
#define STRAIN_FUNCTIONS(name, measure, law)                                                       \
    static Wide name##_gradient(const Batch *batch, WideVec *gradient) {                           \
        return strain_gradient(batch, measure, law, gradient);                                     \
    }                                                                                              \
    static void name##_hessian(const Batch *batch, bool convex, Blocks *blocks) {                  \
        strain_hessian(batch, measure, law, convex, blocks);                                       \
    }
