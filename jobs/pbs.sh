#!/bin/bash
# Runs a scene under PBS Professional or OpenPBS, and submits itself again until the run has
# finished. Edit a copy, since the next job gets no option that qsub got. See docs/cluster.md.
#     qsub -v SCENE=scene.yaml,OUT=scene.out pbs.sh
#PBS -N pliant
#PBS -l select=1:ncpus=32:mpiprocs=16:ompthreads=2
#PBS -l place=scatter:excl
#PBS -l walltime=04:00:00
#PBS -S /bin/bash
#PBS -j oe

# Load the modules that Pliant was built with here.

set -eu
cd "$PBS_O_WORKDIR"
export SCENE=${SCENE:?name the scene with -v} OUT=${OUT:?name the folder for the results with -v}
export PLIANT=${PLIANT:-build/pliant}
options=() # for pliant run, such as (--set time.end=2)
margin=60  # seconds that are left to PBS and mpirun, to start and end the ranks
exec >>"${OUT%/}.log" 2>&1

summary_field() { sed -n "s/^ *\"$1\": \([0-9]*\).*/\1/p" <"$OUT/summary.json"; }

limit=$(qstat -f "$PBS_JOBID" | sed -n 's/^ *Resource_List.walltime = //p')
IFS=: read -r hours minutes seconds <<<"${limit:?qstat shows no walltime}"
left=$((10#$hours * 3600 + 10#$minutes * 60 + 10#$seconds - SECONDS - margin))
((left > 0)) || { echo "error: the job is shorter than its margin of $margin s" && exit 2; }
printf -v walltime %d-%02d:%02d:%02d \
    $((left / 86400)) $((left / 3600 % 24)) $((left / 60 % 60)) $((left % 60))

# A branch starts from the checkpoint PLIANT_FROM, and goes on from its own.
start=(--resume) checkpoints=("$OUT"/checkpoints/[0-9]*.h5)
[[ -z ${PLIANT_FROM:-} || -e ${checkpoints[0]} ]] || start=(--from "$PLIANT_FROM")

# PBS sets OMP_NUM_THREADS from ompthreads, and lists a node once for each of its ranks.
export OMP_NUM_THREADS OMP_PLACES=cores OMP_PROC_BIND=close
ranks=$(wc -l <"$PBS_NODEFILE")
ranks_per_node=$((ranks / $(sort -u "$PBS_NODEFILE" | wc -l)))
# For Open MPI. For MPICH: binding=(-bind-to "core:$OMP_NUM_THREADS")
binding=(--map-by "ppr:$ranks_per_node:node:PE=$OMP_NUM_THREADS" --bind-to core
    -x OMP_NUM_THREADS -x OMP_PLACES -x OMP_PROC_BIND ${LD_LIBRARY_PATH:+-x LD_LIBRARY_PATH})

# qdel sends SIGTERM, on which Pliant also exits with 75.
deleted=no status=0
trap deleted=yes TERM
mpirun -n "$ranks" -hostfile "$PBS_NODEFILE" "${binding[@]}" \
    "$PLIANT" run "$SCENE" -o "$OUT" "${start[@]}" --walltime "$walltime" "${options[@]}" ||
    status=$?

[[ $status == 75 && $deleted == no ]] || exit "$status"
if (($(summary_field steps) <= $(summary_field first_step))); then
    echo "error: this job gained no step, so there is no next one; give it more walltime"
    exit "$status"
fi
qsub -v SCENE,OUT,PLIANT "$0"
