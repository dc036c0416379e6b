// A job: steps until the run ends or the job must, with any results and checkpoints along the way.
// Every function that is given no const Job is collective.
#pragma once

#include "pliant.h"
#include "run/simulation.h"

typedef struct Job Job;

// It writes nothing until it is opened.
Job *job_create(Simulation *simulation, PliantObserver observer);
void job_open(Job *job, const PliantRunOptions *options);

// Steps to a time, or takes so many steps, or ends the run: whichever comes first. If the job has
// to stop before that, it fails as STOPPED.
void job_advance(Job *job, double time, int64_t steps);
#define ANY_NUMBER_OF_STEPS INT64_MAX

// Before the caller changes the state, which is bad input once the job is closed.
void job_expect_change(Job *job);

void job_checkpoint(Job *job);
void job_close(Job *job);

bool job_is_closed(const Job *job);
PliantProgress job_progress(const Job *job);
