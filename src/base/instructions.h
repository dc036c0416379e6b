// The name of the widest vector instructions that this build uses.
#pragma once

#if defined(__AVX512F__)
#define INSTRUCTION_SET "avx512"
#elif defined(__AVX2__)
#define INSTRUCTION_SET "avx2"
#elif defined(__AVX__)
#define INSTRUCTION_SET "avx"
#elif defined(__SSE2__)
#define INSTRUCTION_SET "sse2"
#elif defined(__ARM_FEATURE_SVE)
#define INSTRUCTION_SET "sve"
#elif defined(__ARM_NEON)
#define INSTRUCTION_SET "neon"
#else
#define INSTRUCTION_SET "generic"
#endif
