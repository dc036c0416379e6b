#!/bin/bash
# Runs a scene under Slurm, and requeues itself until the run has finished. See docs/cluster.md.
#     sbatch [SBATCH_OPTION]... jobs/slurm.sh SCENE DIR [PLIANT_OPTION]...
#SBATCH --job-name=pliant
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=16
#SBATCH --cpus-per-task=2
#SBATCH --hint=nomultithread
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --output=pliant-%j.log
#SBATCH --open-mode=append

# Load the modules that Pliant was built with here.

set -eu
scene=${1:?name the scene} folder=${2:?name the folder for the results}
program=${PLIANT:-build/pliant}
margin=${PLIANT_MARGIN:-60} # seconds that are left to srun, to start and end the ranks

job_field() { SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$SLURM_JOB_ID" --format="$1"; }
summary_field() { sed -n "s/^ *\"$1\": \([0-9]*\).*/\1/p" <"$folder/summary.json"; }

end=$(job_field %e)
[[ $end == [0-9]* ]] || end=$(date -d '1 year' +%s) # without a time limit
left=$((end - $(date +%s) - margin))
((left > 0)) || { echo "error: the job is shorter than its margin of $margin s" >&2 && exit 2; }
printf -v walltime %d-%02d:%02d:%02d \
    $((left / 86400)) $((left / 3600 % 24)) $((left / 60 % 60)) $((left % 60))

# A branch starts from the checkpoint PLIANT_FROM, and goes on from its own.
start=(--resume) checkpoints=("$folder"/checkpoints/[0-9]*.h5)
[[ -z ${PLIANT_FROM:-} || -e ${checkpoints[0]} ]] || start=(--from "$PLIANT_FROM")

# Since Slurm 22.05, srun must be told the cores again. Ranks that exit with 75 must not get the
# others killed, or that code would be lost. The trap lets them save their state on scancel.
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} OMP_PLACES=cores OMP_PROC_BIND=close
trap : TERM
status=0
srun --cpus-per-task="$OMP_NUM_THREADS" --cpu-bind=cores --kill-on-bad-exit=0 --wait=60 \
    "$program" run "$scene" -o "$folder" "${start[@]}" --walltime "$walltime" "${@:3}" || status=$?

# Pliant also exits with 75 on scancel, but then the job is no longer RUNNING.
[[ $status == 75 && $(job_field %T) == RUNNING ]] || exit "$status"
if (($(summary_field steps) <= $(summary_field first_step))); then
    echo "error: this job gained no step, so it is not requeued; give it more --time" >&2
    exit "$status"
fi
scontrol requeue "$SLURM_JOB_ID"
