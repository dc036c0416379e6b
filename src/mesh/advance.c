// Each point takes a share of its way. A couple that stays on the two sides of a plane cannot meet,
// and that is linear in the shares. Where it fails, the corners that approach give way just enough.
//
// Halving the shares, as Bridson, Fedkiw and Anderson 2002 do, would make a surface jump from frame
// to frame. A fixed number of these passes is continuous in the points. Later passes act only
// where half of the gap is lost, and the last ones stop what still offends.
#include "mesh/advance.h"

// Each round starts from where the last one ended, with new planes.
enum { ROUNDS = 6, EXACT_PASSES = 4, TOLERANT_PASSES = 16 };

typedef struct {
    Couples couples;
    Divide *divides;
    Vec3 *points;
    const Vec3 *targets;
    double *shares, *next;
    LIST(Index) involved; // the points of the couples
} Advance;

// Gives whether it had to lessen a share.
static bool restrain(const Advance *advance, Index c, int pass) {
    const Couple *couple = &advance->couples.items[c];
    const Divide divide = advance->divides[c];
    const int split = couple->pairing.split;
    const double tolerance =
        pass < EXACT_PASSES ? 0 : fmax((divide.least - couple->radius) / 2, 1e-9 * divide.least);
    const bool stops = pass >= EXACT_PASSES + TOLERANT_PASSES;
    double closings[4];
    for (int k = 0; k < 4; k++) {
        const Index v = couple->corners[k];
        closings[k] = (k < split ? -1 : 1) * advance->shares[v] *
                      dot(divide.normal, sub(advance->targets[v], advance->points[v]));
    }
    bool has_lessened = false;
    for (int i = 0; i < split; i++)
        for (int j = split; j < 4; j++) {
            const Index ends[] = {couple->corners[i], couple->corners[j]};
            const double closing[] = {closings[i], closings[j]};
            const double gap =
                dot(divide.normal, sub(advance->points[ends[0]], advance->points[ends[1]]));
            const double excess = closing[0] + closing[1] - fmax(gap - divide.least, 0);
            if (excess <= tolerance)
                continue;
            const double factor =
                stops ? 0 : 1 - excess / (fmax(closing[0], 0) + fmax(closing[1], 0));
            for (int end = 0; end < 2; end++)
                if ((stops || closing[end] > 0) && advance->shares[ends[end]] > 0) {
                    advance->next[ends[end]] =
                        fmin(advance->next[ends[end]], factor * advance->shares[ends[end]]);
                    has_lessened = true;
                }
        }
    return has_lessened;
}

static bool is_under_way(const Advance *advance, const Couple *couple) {
    bool moves = false;
    for (int k = 0; k < 4; k++) {
        const Vec3 way =
            sub(advance->targets[couple->corners[k]], advance->points[couple->corners[k]]);
        moves |= dot(way, way) > 0;
    }
    return moves;
}

// Couples that have arrived are dropped.
static void take_round(Advance *advance) {
    Couples *couples = &advance->couples;
    const Index count = couples->count;
    couples->count = 0;
    for (Index c = 0; c < count; c++)
        if (is_under_way(advance, &couples->items[c])) {
            advance->divides[couples->count] = couple_divide(&couples->items[c], advance->points);
            couples->items[couples->count++] = couples->items[c];
        }
    const Index *involved = advance->involved.items, *end = involved + advance->involved.count;
    for (const Index *v = involved; v < end; v++)
        advance->shares[*v] = advance->next[*v] = 1;
    for (Index c = 0; c < couples->count; c++)
        for (int k = 0; k < 4; k++) {
            const Index v = couples->items[c].corners[k];
            advance->shares[v] = advance->next[v] =
                fmin(advance->next[v], advance->divides[c].liberty);
        }
    bool has_lessened = true;
    for (int pass = 0; has_lessened; pass++) {
        has_lessened = false;
        for (Index c = 0; c < couples->count; c++)
            has_lessened |= restrain(advance, c, pass);
        for (const Index *v = involved; v < end; v++)
            advance->shares[*v] = advance->next[*v];
    }
    for (const Index *v = involved; v < end; v++)
        advance->points[*v] = advance->shares[*v] == 1
                                  ? advance->targets[*v]
                                  : add_scaled(advance->points[*v], advance->shares[*v],
                                               sub(advance->targets[*v], advance->points[*v]));
}

Index advance_safely(Scope *scope, int threads, const Crowd *crowd, Vec3 *points,
                     const Vec3 *targets) {
    Scope *scratch = scope_open(scope);
    const Index count = crowd->radii.count;
    const Couples couples = crowd_couples(scratch, threads, crowd, points, targets);
    Advance advance = {couples, NEW(scratch, Divide, couples.count), points,
                       targets, NEW(scratch, double, count),         NEW(scratch, double, count)};
    bool *is_involved = NEW(scratch, bool, count);
    for (Index c = 0; c < couples.count; c++)
        for (int k = 0; k < 4; k++)
            is_involved[couples.items[c].corners[k]] = true;
    for (Index v = 0; v < count; v++)
        if (is_involved[v])
            *APPEND(scratch, advance.involved) = v;
        else
            points[v] = targets[v];
    for (int round = 0; round < ROUNDS && couples.count > 0; round++)
        take_round(&advance);
    Index short_count = 0;
    for (Index v = 0; v < count; v++)
        short_count += norm(sub(points[v], targets[v])) > 0;
    scope_close(scratch);
    return short_count;
}
