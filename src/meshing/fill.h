// Fills a closed surface with tets, by variational meshing (Alliez, Cohen-Steiner, Yvinec and
// Desbrun 2005).
#pragma once

#include "mesh/mesh.h"

enum {
    LIMIT_FILL_VERTICES = 10 * 1000 * 1000,
    FILL_METHOD = 1, // rises with any change to the meshes that are made, which outdates caches
};

#define DEFAULT_GRADATION 1.0
#define DEFAULT_CREASE_DEGREES 40.0

typedef struct {
    Index vertices;
    double gradation;      // from 0, for tets of one size
    double crease_degrees; // from 0 to 180: an edge that turns the surface by more is kept
    int seed;
} FillRequest;

typedef struct {
    int threads;
    // NULL, or told on the main thread how far each stage is, from 0 to 1.
    void (*report)(void *context, const char *stage, double share);
    void *context;
} FillWork;

typedef struct {
    // Exactly the vertices asked for, positive tets, and the skin's triangles. These are in the
    // groups of the input's triangles, and face outward.
    Mesh mesh;
    double enclosed_volume; // by the input
    double deviation;       // the furthest that the skin and the input are apart
    Vec3 deviation_at;
} Filling;

// `input` is any mesh with a surface, as it was read, and is spoilt. What cannot be filled is bad
// input at `place`, and a result that is poor gets a warning. The threads change no bit of it.
Filling fill_surface(Scope *scope, Mesh *input, const FillRequest *request, const FillWork *work,
                     Place place);
