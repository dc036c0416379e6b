#include "model/constraints/leads.h"

Lead *lead_create(Model *model, const SceneConstraint *given, const Patch *selected) {
    Scope *scope = model->scope;
    const Body *body = &model->bodies[given->body];
    Lead *lead = NEW(scope, Lead, 1);
    *lead = (Lead){guide_create(model, body, &given->follow, selected, GUIDE_OF_VERTICES),
                   body->first_node, NEW(scope, Index, body->end_node - body->first_node)};
    for (Index k = 0; k < selected->count; k++)
        lead->place_of[selected->nodes[k] - body->first_node] = k;
    for (int k = 0; k < RATE_TIMES; k++)
        lead->samples[k] = NEW(scope, Vec3, selected->count);
    return lead;
}

// The earliest comes first, as the files do.
void lead_sample(Lead *lead, const RateStencil *stencil) {
    lead->stencil = *stencil;
    for (int k = stencil->count - 1; k >= 0; k--)
        guide_sample(lead->guide, stencil->times[k], lead->samples[k]);
}

Vec3 lead_displacement(const Lead *lead, Index node, double time) {
    int k = lead->stencil.count - 1;
    while (k > 0 && lead->stencil.times[k] != time)
        k--;
    return lead->samples[k][lead->place_of[node - lead->first_node]];
}
