#include "run/alarm.h"

#include "base/timer.h"

// About a twentieth of a second's work for one core, beside which a reduction costs nothing.
enum { CELLS_BETWEEN_POLLS = 4 * 1000 * 1000, MOST_STEPS_BETWEEN_POLLS = 64 };

Alarm alarm_create(const Model *model, const PliantRunOptions *options) {
    double cells_per_rank = 0;
    for (int b = 0; b < model->scene->body_count; b++)
        cells_per_rank += (double)model->bodies[b].piece.cell_total / model->team->size;
    const int steps = (int)fmin(CELLS_BETWEEN_POLLS / cells_per_rank, MOST_STEPS_BETWEEN_POLLS);
    return (Alarm){model, options->stop,
                   options->seconds > 0 ? wall_time() + options->seconds : INFINITY,
                   .steps_between_polls = steps, .steps_waited = steps};
}

// Going on must leave time to reach the next poll, to settle the state, and for a slow checkpoint.
static Urge urge_of_rank(const Alarm *alarm, double now) {
    const double minutes = alarm->model->scene->checkpoint.wall_minutes;
    if (alarm->signal && *alarm->signal)
        return URGE_SIGNAL;
    if (now + 2 * alarm->longest_gap + 3 * alarm->longest_save > alarm->deadline)
        return URGE_OUT_OF_TIME;
    return minutes > 0 && now - alarm->saved_at > 60 * minutes ? URGE_CHECKPOINT : URGE_NONE;
}

Urge alarm_poll(Alarm *alarm) {
    const double now = wall_time();
    alarm->longest_gap = fmax(alarm->longest_gap, now - alarm->polled_at);
    alarm->polled_at = now;
    double urge = fmax(alarm->urge, urge_of_rank(alarm, now));
    team_max(alarm->model->team, &urge, 1);
    return alarm->urge = (Urge)urge;
}

Urge alarm_before_step(Alarm *alarm, bool is_explicit) {
    if (is_explicit && ++alarm->steps_waited < alarm->steps_between_polls)
        return alarm->urge;
    alarm->steps_waited = 0;
    phase_begin(alarm->model->phases, PHASE_STEPPING);
    alarm_poll(alarm);
    phase_end(alarm->model->phases, PHASE_STEPPING);
    return alarm->urge;
}

void alarm_poll_soon(Alarm *alarm) {
    alarm->steps_waited = alarm->steps_between_polls;
}

void alarm_saved(Alarm *alarm, double start) {
    alarm_poll_soon(alarm);
    alarm->saved_at = alarm->polled_at = wall_time();
    alarm->longest_save = fmax(alarm->longest_save, alarm->saved_at - start);
    if (alarm->urge == URGE_CHECKPOINT)
        alarm->urge = URGE_NONE;
}
