#include "physics/material.h"

#include "physics/kernel.h"

// clang-format off
#define EACH_MODEL(ROW) \
    ROW(linear_model) \
    ROW(corotated_model) \
    ROW(stvk_model) \
    ROW(neo_hookean_model) \
    ROW(stable_neo_hookean_model) \
    ROW(mooney_rivlin_model) \
    ROW(discrete_shell_model) \
    ROW(kirchhoff_love_model) \
    ROW(baraff_witkin_model) \
    ROW(mass_spring_model) \
    ROW(elastic_rod_model) \
    ROW(rigid_model)
// clang-format on

#define DECLARATION(model) extern const MaterialModel model;
#define ADDRESS(model) &(model),
EACH_MODEL(DECLARATION)
const MaterialModel *const material_models[] = {EACH_MODEL(ADDRESS) NULL};

const char *const body_type_names[BODY_TYPES + 1] = {
    [BODY_SOLID] = "solid", [BODY_SHELL] = "shell", [BODY_ROD] = "rod", [BODY_RIGID] = "rigid"};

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
