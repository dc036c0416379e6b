// What libFuzzer calls. The variable FUZZ_TARGET names the parser.
#include "targets.h"

#include <stdio.h>
#include <stdlib.h>

const char *excused_leaks(void) __asm__("__lsan_default_suppressions");

// libfyaml 0.7 loses a buffer on a scalar with many escaped quotes.
const char *excused_leaks(void) {
    return "leak:libfyaml";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const Target *target;
    const char *name = target ? NULL : getenv("FUZZ_TARGET");
    if (name)
        target = target_named(name);
    if (!target) {
        fputs("error: set FUZZ_TARGET to the name of a folder in tests/fuzz/seeds\n", stderr);
        _Exit(2);
    }
    target_run(target, (Bytes){(const char *)data, size});
    return 0;
}
