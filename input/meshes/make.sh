#!/usr/bin/env bash
# Makes the examples' meshes again. Needs Gmsh.
set -euo pipefail
cd "$(dirname "$0")"

for solid in ring le10 seal ball fork; do
    gmsh -v 2 -3 "$solid.geo" -o "$solid.msh"
done
gmsh -v 2 -2 hat.geo -o hat.msh

# Two sheets of paper that reach out along x: one flat, and one with a crease of 40 degrees down
# its middle.
awk 'BEGIN {
    along = 20; across = 8; half_fold = 20 * atan2(0, -1) / 180
    print "# Written by make.sh"
    for (sheet = 0; sheet < 2; sheet++) {
        print sheet ? "o creased" : "o flat"
        for (j = 0; j <= across; j++)
            for (i = 0; i <= along; i++) {
                s = 0.1 * (j / across - 0.5)
                printf "v %g %.9g %.9g\n", 0.25 * i / along, 0.15 * sheet + s * cos(sheet * half_fold),
                    (s < 0 ? -s : s) * sin(sheet * half_fold)
            }
        for (j = 0; j < across; j++)
            for (i = 0; i < along; i++) {
                a = (sheet * (across + 1) + j) * (along + 1) + i + 1
                b = a + 1; c = b + along + 1; d = c - 1
                if ((i + j) % 2) print "f", a, b, d "\nf", b, c, d
                else print "f", a, b, c "\nf", a, c, d
            }
    }
}' >paper.obj

# A flat cushion: two square panels, facing up and down, that share the vertices of their seam. They
# bulge slightly, so as to start apart.
awk 'function vertex(side, i, j) {
    return (side && i % n && j % n) ? (n + 1) ^ 2 + (j - 1) * (n - 1) + i : j * (n + 1) + i + 1
}
function face(side, a, b, c) { print "f", a, side ? c : b, side ? b : c }
BEGIN {
    n = 10; pi = atan2(0, -1)
    print "# Written by make.sh"
    for (side = 0; side < 2; side++)
        for (j = side; j <= n - side; j++)
            for (i = side; i <= n - side; i++)
                printf "v %.5f %.5f %.5f\n", 0.4 * (i / n - 0.5), 0.4 * (j / n - 0.5),
                    (side ? -0.02 : 0.02) * sqrt(sin(pi * i / n) * sin(pi * j / n))
    for (side = 0; side < 2; side++)
        for (j = 0; j < n; j++)
            for (i = 0; i < n; i++) {
                a = vertex(side, i, j); b = vertex(side, i + 1, j)
                c = vertex(side, i + 1, j + 1); d = vertex(side, i, j + 1)
                if ((i + j) % 2) { face(side, a, b, d); face(side, b, c, d) }
                else { face(side, a, b, c); face(side, a, c, d) }
            }
}' >cushion.obj

# An overhand knot: a trefoil that is cut open at one lobe and given straight ends, with its vertices
# evenly spaced.
awk 'function place(a,    c, tail, sign, bend) {
    c = a < -2.6 ? -2.6 : a > 2.6 ? 2.6 : a; sign = a < 0 ? -1 : 1; tail = sign * (a - c)
    bend = 1 - exp(-7.6 * tail)
    x = -0.02 * (sin(c) + 2 * sin(2 * c) + sign * (7 * bend / 7.6 - 6 * tail))
    y = 0.02 * (cos(c) - 2 * cos(2 * c) - bend + 2.794)
    z = -0.02 * sin(3 * c) * exp(-4 * tail * tail)
}
BEGIN {
    print "# Written by make.sh"
    for (k = 0; k <= 92000; k++) {
        place(k / 10000 - 4.6)
        if (k > 0 && (x - lx) ^ 2 + (y - ly) ^ 2 + (z - lz) ^ 2 < 0.006 ^ 2) continue
        printf "v %.5f %.5f %.5f\n", x, y, z
        lx = x; ly = y; lz = z; line = line " " ++count
    }
    print "l" line
}' >trefoil.obj

# 1,000 straight hairs that stand out from the top and back of a ball, on a golden spiral.
awk 'BEGIN {
    print "# Written by make.sh"
    for (k = 0; count < 1000; k++) {
        z = 1 - (k + 0.5) / 1200; s = sqrt(1 - z * z); turn = k * atan2(0, -1) * (3 - sqrt(5))
        x = s * cos(turn); y = s * sin(turn)
        if (y < -0.45 && z < 0.65) continue
        for (r = 0.1; r < 0.3; r += 0.18) printf "v %.5f %.5f %.5f\n", r * x, r * y, r * z
        count++
        print "l", 2 * count - 1, 2 * count
    }
}' >hair.obj

# A squat pumpkin with five lobes, and its distance field. Needs Pliant built in build/.
awk 'function vertex(i, j) { return j == 0 ? 1 : j == down ? 2 : 3 + (j - 1) * round + i % round }
BEGIN {
    round = 40; down = 14; pi = atan2(0, -1)
    print "# Written by make.sh\nv 0 0 0.3\nv 0 0 0"
    for (j = 1; j < down; j++)
        for (i = 0; i < round; i++) {
            turn = 2 * pi * i / round; s = sin(pi * j / down)
            r = 0.2 * s * (1 + 0.18 * s * cos(5 * turn))
            printf "v %.4f %.4f %.4f\n", r * cos(turn), r * sin(turn), 0.15 * (1 + cos(pi * j / down))
        }
    for (j = 0; j < down; j++)
        for (i = 0; i < round; i++) {
            if (j < down - 1) print "f", vertex(i, j), vertex(i, j + 1), vertex(i + 1, j + 1)
            if (j > 0) print "f", vertex(i, j), vertex(i + 1, j + 1), vertex(i + 1, j)
        }
}' >pumpkin.obj
../../build/pliant sdf pumpkin.obj --cells 24 -o pumpkin.h5
