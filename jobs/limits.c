// What OMP_NUM_THREADS cores can do at most, beside the triad of triad.c. The best pass counts.
//
//     limits read MEGABYTES    GB/s in reading a working set of that size, which the cores share
//     out limits fma               GFLOP/s in doubles, at two for each fused multiply-add
//
// Build it with -O3 -march=native -ffp-contract=fast -fopenmp.
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64 };
#elif defined(__AVX__)
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

typedef double Doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Words __attribute__((vector_size(VECTOR_BYTES)));

enum {
    LANES = VECTOR_BYTES / sizeof(double),
    PASSES = 10,
    CHAINS = 12, // enough to hide the latency of two pipes, and few enough for 16 registers
    CHAIN_LENGTH = 10000000,
    STREAMS = 4, // as a sparse product has, since one stream leaves the prefetchers idle
    MOST_MEGABYTES = 1000000,
};
static const double LEAST_BYTES_IN_A_PASS = 5e8;

static volatile double sink; // so that no work is optimised away

static double multiply_and_add(void) {
    Doubles chains[CHAINS], sum = {0};
    for (int c = 0; c < CHAINS; c++)
        chains[c] = sum + (omp_get_wtime() + c);
    for (int i = 0; i < CHAIN_LENGTH; i++)
        for (int c = 0; c < CHAINS; c++)
            chains[c] = chains[c] * 0.999 + 0.5;
    for (int c = 0; c < CHAINS; c++)
        sum += chains[c];
    double total = 0;
    for (int lane = 0; lane < LANES; lane++)
        total += sum[lane];
    return total;
}

static double arithmetic_rate(void) {
    double total = 0;
    const double start = omp_get_wtime();
#pragma omp parallel reduction(+ : total)
    total += multiply_and_add();
    sink = total;
    return 2.0 * LANES * CHAINS * CHAIN_LENGTH * omp_get_max_threads() / (omp_get_wtime() - start);
}

// The words are volatile so that each sweep reads each of them.
static double sweep(const volatile Words *words, size_t stream_length) {
    Words folded = {0};
    for (size_t i = 0; i < stream_length; i++)
        for (size_t stream = 0; stream < STREAMS; stream++)
            folded ^= words[stream * stream_length + i];
    return (double)folded[0];
}

// 0 if there is not enough memory.
static double best_read_rate(double bytes) {
    const size_t threads = (size_t)omp_get_max_threads();
    const size_t stream_length = (size_t)bytes / (threads * STREAMS * sizeof(Words)) | 1;
    const size_t share = STREAMS * stream_length, size = threads * share * sizeof(Words);
    const long sweeps = 1 + (long)(LEAST_BYTES_IN_A_PASS / (double)size);
    Words *words = aligned_alloc(sizeof(Words), size);
    if (!words)
        return 0;
#pragma omp parallel
    memset(words + share * omp_get_thread_num(), 1, share * sizeof(Words));

    double best = 0, total = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        const double start = omp_get_wtime();
#pragma omp parallel reduction(+ : total)
        for (long s = 0; s < sweeps; s++)
            total += sweep(words + share * omp_get_thread_num(), stream_length);
        const double rate = (double)size * (double)sweeps / (omp_get_wtime() - start);
        best = rate > best ? rate : best;
    }
    sink = total;
    free(words);
    return best;
}

static double best_arithmetic_rate(void) {
    double best = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        const double rate = arithmetic_rate();
        best = rate > best ? rate : best;
    }
    return best;
}

int main(int count, char **words) {
    const int threads = omp_get_max_threads();
    if (count == 2 && !strcmp(words[1], "fma")) {
        printf("threads: %d, fma: %.1f GFLOP/s\n", threads, best_arithmetic_rate() / 1e9);
        return 0;
    }
    char *end = NULL;
    const double megabytes = count == 3 && !strcmp(words[1], "read") ? strtod(words[2], &end) : 0;
    if (!(megabytes > 0 && megabytes <= MOST_MEGABYTES) || *end) {
        fprintf(stderr, "usage: %s fma | read MEGABYTES\n", words[0]);
        return 2;
    }
    const double rate = best_read_rate(megabytes * 1e6);
    if (rate == 0) {
        fprintf(stderr, "error: there is no room for %g MB\n", megabytes);
        return 1;
    }
    printf("threads: %d, read: %.1f GB/s\n", threads, rate / 1e9);
    return 0;
}
