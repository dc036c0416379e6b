// The bounds on the distance of moving simplices against their closest points along the way.
#include "simplices.h"

#include "geometry/separation.h"

#include <float.h>

enum { BATCHES = 10000, TIMES = 4 };

// Of corners within 1 of the origin. It is what contact/search/tracks.c allows for at that size.
static const double ROUND_OFF = 64 * DBL_EPSILON;

typedef struct {
    Vec3 at[2][4];
} Way;

static double distance_at(int split, const Way *way, double time) {
    Vec3 corners[4];
    for (int k = 0; k < 4; k++)
        corners[k] = add_scaled(scale(1 - time, way->at[0][k]), time, way->at[1][k]);
    return closest_points((Pairing){split, 4}, corners).distance;
}

static Separation separate(int split, const Way *ways) {
    WideVec at[2][4];
    for (int lane = 0; lane < LANES; lane++)
        for (int t = 0; t < 2; t++)
            for (int n = 0; n < 12; n++)
                at[t][n / 3].at[n % 3][lane] = ways[lane].at[t][n / 3].at[n % 3];
    return separation_of(split, at[0], at[1]);
}

// A plain pair has corners anywhere. Any other is degenerate more often than not.
static Way random_way(bool is_plain) {
    Way way;
    random_corners(way.at[1]);
    const double length = pow(10, random_between(-3, 0));
    for (int k = 0; k < 4; k++) {
        way.at[1][k] = is_plain ? random_vector(0.5) : way.at[1][k];
        way.at[0][k] = add(way.at[1][k], random_vector(length));
    }
    return way;
}

// A NaN says nothing, and so passes. A plain pair's bounds must meet, or they would be of no use.
static void check_batch(int split, bool is_plain) {
    Way ways[LANES];
    for (int lane = 0; lane < LANES; lane++)
        ways[lane] = random_way(is_plain);
    const Separation found = separate(split, ways);
    for (int lane = 0; lane < LANES; lane++) {
        const double distance = distance_at(split, &ways[lane], 1);
        CHECK(!(found.most[lane] < distance - ROUND_OFF));
        CHECK(!(found.least[lane] > distance + ROUND_OFF));
        for (int k = 0; k < TIMES; k++) {
            const double time = (double)k / TIMES;
            const double least = (1 - time) * found.least_before[lane] + time * found.least[lane];
            CHECK(!(least > distance_at(split, &ways[lane], time) + ROUND_OFF));
        }
        if (is_plain) {
            CHECK_NEAR(found.most[lane], distance, 1e-7);
            CHECK_NEAR(found.least[lane], distance, 1e-7);
        }
    }
}

static void check_nan_proves_nothing(int split) {
    for (int t = 0; t < 2; t++) {
        Way ways[LANES];
        for (int lane = 0; lane < LANES; lane++) {
            ways[lane] = random_way(true);
            ways[lane].at[t][lane].y = NAN;
        }
        const Separation found = separate(split, ways);
        for (int lane = 0; lane < LANES; lane++)
            CHECK(isnan(t == 0 ? found.least_before[lane] : found.least[lane]));
    }
}

static void all(void *scope) {
    (void)scope;
    for (int split = 1; split <= 2; split++) {
        for (int batch = 0; batch < BATCHES && !failed_checks; batch++)
            check_batch(split, batch % 4 == 0);
        check_nan_proves_nothing(split);
    }
}

int main(void) {
    return run_tests(all);
}
