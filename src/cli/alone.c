#include "cli/alone.h"

#include "base/loop.h"
#include "cli/launcher.h"
#include "parallel/team.h"

typedef struct {
    Scope *scope;
    const Arguments *arguments;
    const Command *command;
    int threads;
} Job;

static void do_job(void *argument) {
    const Job *job = argument;
    job->command->run_alone(job->scope, job->arguments, job->threads);
}

void run_on_first_rank(Scope *scope, const Command *command, const Arguments *arguments) {
    if (has_mpi()) {
        const Team team = team_create(scope, MPI_COMM_WORLD);
        team_delegate(&team, scope, do_job, &(Job){scope, arguments, command, team.threads});
        return;
    }
    const cpu_set_t cores = cores_of_threads();
    command->run_alone(scope, arguments,
                       threads_requested() > 0 ? threads_requested() : CPU_COUNT(&cores));
}
