#!/usr/bin/env bash
# Tries jobs/slurm.sh and a batch study on 2 cores of a real Slurm, in a few minutes:
#     jobs/private-slurm jobs/slurm_trial.sh

# shellcheck source=jobs/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

root=$PWD
export PLIANT=${PLIANT:-$root/build/pliant} SBATCH_TIMELIMIT=1
cd "${PRIVATE_SLURM:?run this through jobs/private-slurm}"
scene=$root/jobs/peers/block.yaml
options=(--set 'time={beta: 0, step: 5e-5, end: 2}' --set output.every=0.1
    --set 'bodies.beam.mesh.box.cells=[50, 10, 10]')

# submit RANKS THREADS SECONDS FOLDER: a job of one minute, of which Pliant gets SECONDS.
submit() {
    PLIANT_MARGIN=$((60 - $3)) sbatch --parsable --ntasks-per-node="$1" --cpus-per-task="$2" \
        --output="$4.log" "$root/jobs/slurm.sh" "$scene" "$4" "${options[@]}"
}

wait_until() {
    local deadline=$((SECONDS + 900))
    until "$@"; do
        ((SECONDS < deadline)) || die "waited in vain for $*: $(squeue; tail ./*.log)"
        sleep 0.2
    done
}

queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
restarts() { scontrol show job "$1" | sed -n 's/.*Restarts=\([0-9]*\).*/\1/p'; }
has_status() { grep -qs "\"status\": \"$2\"" "$1/summary.json"; }
expect_status() { has_status "$@" || die "the run '$1' is not $2: $(cat "$1.log")"; }

say "A run on 2 ranks, in short jobs and in one piece"
job=$(submit 2 1 8 pieces)
wait_until queue_is_empty
expect_status pieces finished
(($(restarts "$job") >= 2)) || die "the run finished before its second requeue"
srun --ntasks=2 "$PLIANT" run "$scene" -o whole --quiet "${options[@]}"
cmp pieces/history.csv whole/history.csv
say "After $(restarts "$job") requeues, the histories are the same to the last digit"

say "A job on 2 threads gets SIGUSR1, and later scancel"
job=$(submit 1 2 50 signals)
wait_until has_status signals running
sleep 2 # for some steps, without which it is not requeued
scancel --signal=USR1 "$job"
wait_until has_status signals stopped
wait_until has_status signals running
scancel "$job"
wait_until queue_is_empty
expect_status signals stopped
(($(restarts "$job") == 1)) || die "it was requeued $(restarts "$job") times, and not once"
! grep warning: pieces.log signals.log || die "the binding is wrong"

say "A study as batch jobs"
study=("$root/jobs/scaling" "$root/input/beam.yaml" --set time.end=0.2 --ranks "1,2" --batch slurm)
"${study[@]}"
[[ $("${study[@]}") != *submitted* ]] || die "a job was submitted twice"
wait_until queue_is_empty
"${study[@]}" | grep -A3 ^Stepping
say "All is well"
