// The memory bandwidth of OMP_NUM_THREADS cores, by STREAM's triad a = b + s c (McCalpin 1995).
// As there, the best pass counts, at 24 bytes for each element. docs/scaling.md has the commands.
#include <omp.h>
#include <stdio.h>

enum { LENGTH = 40000000, PASSES = 20 }; // 960 MB, which no cache holds

int main(void) {
    static double a[LENGTH], b[LENGTH], c[LENGTH];
#pragma omp parallel for schedule(static)
    for (int i = 0; i < LENGTH; i++)
        a[i] = b[i] = c[i] = 1;

    double best = 0;
    for (int pass = 1; pass <= PASSES; pass++) {
        const double start = omp_get_wtime();
#pragma omp parallel for schedule(static)
        for (int i = 0; i < LENGTH; i++)
            a[i] = b[i] + pass * c[i];
        const double rate = 24.0 * LENGTH / (omp_get_wtime() - start);
        best = rate > best ? rate : best;
    }
    printf("threads: %d, triad: %.1f GB/s\n", omp_get_max_threads(), best / 1e9);
    return a[LENGTH - 1] != 1 + PASSES;
}
