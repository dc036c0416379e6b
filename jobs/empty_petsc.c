// The least that any PETSc program takes to start and end, for the benchmark to compare with.
#include <petscsys.h>

int main(int count, char **words) {
    return PetscInitialize(&count, &words, NULL, NULL) || PetscFinalize();
}
