#!/usr/bin/env bash
# Runs the examples, and renders them into docs/images/examples.png for the README.

# shellcheck source=jobs/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

(($# == 0)) || die "$0 takes no arguments"

install_build_packages "${PLOT_PACKAGES[@]}" "${RENDER_PACKAGES[@]}"
build pliant

folder=$(mktemp -d)
trap 'rm -r -- "$folder"' EXIT
for name in beam drop hat paper; do
    say "Running input/$name.yaml"
    OMP_NUM_THREADS=1 build/pliant run "input/$name.yaml" -o "$folder/$name" --set time.end=0.36 --quiet
done
build/pliant-post render "$folder"/{beam,drop,hat,paper} --size 1120x760 -o docs/images/examples.png
