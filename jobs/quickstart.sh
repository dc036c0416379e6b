#!/usr/bin/env bash
# Installs the packages that are missing, builds Pliant, and runs an example on 2 ranks.

# shellcheck source=jobs/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

(($# == 0)) || die "$0 takes no arguments: it installs, builds and runs input/beam.yaml"

install_build_packages "${POST_PACKAGES[@]}"
build pliant

has_command mpirun || die "build/pliant is built, but there is no mpirun on the PATH to start it"
example=(mpirun -n 2 build/pliant run input/beam.yaml -o quickstart.out --overwrite)
say "Running ${example[*]}"
allow_local_mpi
OMP_NUM_THREADS=1 "${example[@]}" </dev/null

say "Done. Open $PWD/quickstart.out/results.xdmf in ParaView, and press Play."
say "The path of the beam's tip is in history.csv beside it. More scenes: build/pliant example"
say "To plot it: build/pliant-post plot quickstart.out"
