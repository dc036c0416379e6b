#include "cli/mesh_files.h"

#include "io/directory.h"
#include "parallel/team.h"

typedef struct {
    Scope *scope;
    const Arguments *arguments;
    MeshCommand *work;
    int threads;
} Job;

static void do_job(void *argument) {
    const Job *job = argument;
    job->work(job->scope, job->arguments, job->threads);
}

void run_on_first_rank(Scope *scope, const Arguments *arguments, MeshCommand *work) {
    const Team team = team_create(scope, MPI_COMM_WORLD);
    team_delegate(&team, scope, do_job, &(Job){scope, arguments, work, team.threads});
}

void check_mesh_output(Scope *scope, const Arguments *arguments) {
    if (is_same_file(arguments->file, arguments->output))
        fail_input(scope, (Place){0}, "-o %s would replace the mesh itself; name another file",
                   arguments->output);
    require_writable(scope, arguments->output);
}
