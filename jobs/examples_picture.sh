#!/usr/bin/env bash
# Runs the examples, and renders them into docs/images: one .png for each of PICTURES.
# To make only some, name them: jobs/examples_picture.sh cloth

# shellcheck source=jobs/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

PICTURES=(examples contact cloth rods solids shots)
(($# > 0)) || set -- "${PICTURES[@]}"
for picture in "$@"; do
    [[ " ${PICTURES[*]} " == *" $picture "* ]] || die "there is no picture '$picture': try ${PICTURES[*]}"
done

install_build_packages "${PLOT_PACKAGES[@]}" "${RENDER_PACKAGES[@]}"
build pliant

folder=$(mktemp -d)
trap 'rm -r -- "$folder"' EXIT

# run_until NAME TIME
run_until() {
    say "Running input/$1.yaml"
    OMP_NUM_THREADS=1 build/pliant run "input/$1.yaml" -o "$folder/$1" --set "time.end=$2" --quiet
}

draw_examples() {
    for name in beam drop hat paper; do
        run_until "$name" 0.36
    done
    build/pliant-post render "$folder"/{beam,drop,hat,paper} --size 1120x760 -o docs/images/examples.png
}

draw_contact() {
    run_until spin 2.4
    run_until curtain 1.72
    run_until tablecloth 1.2
    run_until twist 3
    run_until pile 1
    run_until pour 1
    build/pliant-post render "$folder"/{spin,curtain,tablecloth,twist,pile,pour} \
        --field none --no-ghost --size 1200x720 -o docs/images/contact.png
}

draw_cloth() {
    run_until sheets 2.4
    run_until flag 1.52
    run_until springs 1.6
    run_until membrane 0.22
    run_until cushion 1
    run_until can 1
    build/pliant-post render "$folder"/{sheets,flag,springs,membrane,cushion,can} \
        --field none --no-ghost --size 1200x720 -o docs/images/cloth.png
}

draw_rods() {
    run_until knot 4
    run_until plectoneme 4.4
    run_until wilberforce 1.6
    run_until hair 1
    run_until hammock 2
    build/pliant-post render "$folder"/{knot,plectoneme,wilberforce,hair,hammock} \
        --field none --no-ghost --size 1200x720 -o docs/images/rods.png
}

draw_solids() {
    run_until le10 1
    run_until seal 0.8
    run_until ball 0.17
    run_until droplet 1
    run_until fork 0.0011
    run_until heap 1.2
    build/pliant-post render "$folder"/{le10,seal,ball,droplet,fork,heap} \
        --size 1380x760 -o docs/images/solids.png
}

draw_shots() {
    say "Running input/shot"
    build/pliant run input/shot/preview.yaml -o "$folder/preview" --quiet
    build/pliant run input/shot/final.yaml -o "$folder/final" --quiet \
        --set "bodies.cloth.track.guide=$folder/preview"
    run_until puppet 0.52
    run_until robe 1.52
    build/pliant subdivide "$folder/puppet" --levels 1 -o "$folder/puppet-smooth" --quiet
    build/pliant-post render "$folder"/{preview,final,puppet-smooth,robe} \
        --field none --no-ghost --close-up --size 1200x800 -o docs/images/shots.png
}

for picture in "$@"; do
    "draw_$picture"
done
