#include "physics/material.h"

#include "physics/kernel.h"

extern const MaterialModel linear_model, corotated_model, stvk_model, neo_hookean_model,
    stable_neo_hookean_model, mooney_rivlin_model, discrete_shell_model, kirchhoff_love_model,
    baraff_witkin_model, mass_spring_model, elastic_rod_model, rigid_model;

const char *const body_type_names[BODY_TYPES + 1] = {
    [BODY_SOLID] = "solid", [BODY_SHELL] = "shell", [BODY_ROD] = "rod", [BODY_RIGID] = "rigid"};

const MaterialModel *const material_models[] = {
    &linear_model,
    &corotated_model,
    &stvk_model,
    &neo_hookean_model,
    &stable_neo_hookean_model,
    &mooney_rivlin_model,
    &discrete_shell_model,
    &kirchhoff_love_model,
    &baraff_witkin_model,
    &mass_spring_model,
    &elastic_rod_model,
    &rigid_model,
    NULL,
};

const Energy *material_energy(const Material *material, StencilKind kind) {
    for (int e = 0; material->model && e < MAX_ENERGIES; e++) {
        const Energy *energy = &material->model->energies[e];
        if (energy->elastic && energy->stencils == kind)
            return !energy->applies || energy->applies(material->parameters) ? energy : NULL;
    }
    return NULL;
}

bool material_has_stress(const Material *material) {
    const Energy *energy = material_energy(material, ON_CELLS);
    return energy && energy->elastic->tensors[TENSOR_STRESS];
}
