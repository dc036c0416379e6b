#include "cli/mesh_files.h"

#include "base/loop.h"
#include "cli/launcher.h"
#include "io/directory.h"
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

void check_mesh_output(Scope *scope, const Arguments *arguments) {
    if (is_same_file(arguments->file, arguments->output))
        fail_input(scope, (Place){0}, "-o %s would replace the mesh itself; name another file",
                   arguments->output);
    require_writable(scope, arguments->output);
}
