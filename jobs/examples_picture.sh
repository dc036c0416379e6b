#!/usr/bin/env bash
# Makes the pictures of docs/gallery.md by the commands that it shows, and puts them in docs/images.
# To make only some, name them: jobs/examples_picture.sh cloth

# shellcheck source=jobs/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

mapfile -t PICTURES < <(sed -n 's/.* -o \([a-z_]*\)\.png$/\1/p' docs/gallery.md)
(($# > 0)) || set -- "${PICTURES[@]}"
for picture in "$@"; do
    [[ " ${PICTURES[*]} " == *" $picture "* ]] || die "there is no picture '$picture': try ${PICTURES[*]}"
done

install_build_packages "${POST_PACKAGES[@]}" "${RENDER_PACKAGES[@]}"
build pliant
export PATH=$PWD/build:$PATH

folder=$(mktemp -d)
trap 'rm -r -- "$folder"' EXIT

# The block of code that ends by writing the picture.
commands_of() {
    awk -v RS='```(sh)?\n' "/ -o $1\\.png\\n\$/" docs/gallery.md
}

for picture in "$@"; do
    say "Making docs/images/$picture.png"
    commands=$(commands_of "$picture")
    mkdir "$folder/$picture"
    ln -s "$PWD/input" "$folder/$picture"
    (cd "$folder/$picture" && bash -ec "$commands")
    mv "$folder/$picture/$picture.png" docs/images
done
