#include "contact/ledger.h"

#include "contact/making.h"

#include <string.h>

_Static_assert(sizeof(Memory) == sizeof(double[RECORD_VALUES]), "a record holds a memory");

static void keep_wrench(const Model *model, const char *obstacle, Wrench *wrench) {
    for (int axis = 0; axis < 3; axis++) {
        KEEP(model->registry, scope_format(model->scope, "obstacles/%s/f%c", obstacle, "xyz"[axis]),
             wrench->force.at[axis]);
        KEEP(model->registry, scope_format(model->scope, "obstacles/%s/m%c", obstacle, "xyz"[axis]),
             wrench->moment.at[axis]);
    }
}

void ledger_open(Contact *contact) {
    const Model *model = contact->model;
    const Slab *slab = model_node_slab(model);
    contact->records = (Records){.parent = model->scope};
    keep_records(model->registry, "contact/touches", slab, &contact->records);
    keep_rows(model->registry, "contact/fit", slab, (RowShape){NUMBER_DOUBLE}, contact->fit);
    model_keep_field(model, "contact_force", contact->report.force);
    KEEP(model->registry, "contact/energy", contact->report.energy);
    KEEP(model->registry, "contact/min_gap", contact->report.min_gap);
    for (int o = 0; o < model->scene->obstacle_count; o++)
        keep_wrench(model, model->scene->obstacles[o].name, &contact->report.exerted[o]);
}

static void write_report(Contact *contact) {
    const Model *model = contact->model;
    const Scene *scene = model->scene;
    const Points *points = contact_points(contact);
    ContactReport *report = &contact->report;
    memset(points->gradient, 0, (size_t)points->count * sizeof(Vec3));
    memset(report->exerted, 0, (size_t)scene->obstacle_count * sizeof(Wrench));
    double energy = 0, nearness = -INFINITY;
    for (Index t = 0; t < contact->past.count; t++) {
        const Touch *touch = &contact->past.items[t];
        for (int k = 0; k < touch->size; k++) {
            const Index node = touch->nodes[k];
            const Vec3 force = scale(-touch->weights[k], memory_gradient(&touch->memory));
            points->gradient[node] = add(points->gradient[node], force);
            if (touch_other(touch) >= scene->body_count)
                wrench_add(&report->exerted[touch_other(touch) - scene->body_count],
                           point_position(points, points->end, node), force);
        }
        energy += touch->energy;
        nearness = fmax(nearness, -touch->gap);
    }
    halo_collect(&points->halo, 3, MPI_SUM, points->gradient->at);
    model_copy_field(model, points->gradient, report->force);
    team_sum(model->team, (double *)report->exerted, 6 * scene->obstacle_count);
    team_max(model->team, &nearness, 1);
    report->energy = team_total(model->team, energy);
    report->min_gap = -nearness;
}

void ledger_settle(Contact *contact) {
    write_report(contact);
    Record *records = records_reset(&contact->records, contact->past.count);
    for (Index t = 0; t < contact->past.count; t++) {
        const Touch *touch = &contact->past.items[t];
        memcpy(records[t].ids, touch->ids, sizeof touch->ids);
        memcpy(records[t].values, &touch->memory, sizeof touch->memory);
    }
}

void ledger_recall(Contact *contact) {
    Scope *scope = scope_open(contact->model->scope);
    const Records *records = &contact->records;
    Touch *touches = NEW(scope, Touch, records->count);
    for (Index t = 0; t < records->count; t++) {
        Touch *touch = &touches[t];
        memcpy(touch->ids, records->items[t].ids, sizeof touch->ids);
        memcpy(&touch->memory, records->items[t].values, sizeof touch->memory);
    }
    touches_drop(&contact->past);
    contact->past = touches_adopt(scope, contact->surface, touches, records->count);
}
