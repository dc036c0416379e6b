// Written by derive.py with SymPy 1.11.1. Edit that, not this.
// clang-format off
// NOLINTBEGIN(readability-function-size)

#include "physics/solid/groups.h"
#include "physics/generated/mooney_rivlin_law.h"
#include "physics/generated/neo_hookean_law.h"
#include "physics/generated/stable_neo_hookean_law.h"
#include "physics/generated/stvk_law.h"

void mooney_rivlin_law_sum(const Groups *groups) {
    sum_groups(groups, mooney_rivlin_law);
}

void neo_hookean_law_sum(const Groups *groups) {
    sum_groups(groups, neo_hookean_law);
}

void stable_neo_hookean_law_sum(const Groups *groups) {
    sum_groups(groups, stable_neo_hookean_law);
}

void stvk_law_sum(const Groups *groups) {
    sum_groups(groups, stvk_law);
}

// NOLINTEND(readability-function-size)
