#include "base/wording.h"

const char *count_of(Scope *scope, Index count, const char *noun) {
    return scope_format(scope, "%d %s%s", count, noun, count == 1 ? "" : "s");
}

const char *point_text(Scope *scope, Vec3 point) {
    return scope_format(scope, "(%g, %g, %g)", point.x, point.y, point.z);
}
