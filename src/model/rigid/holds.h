// Keeps the rigid bodies rigid, and on their constraints.
//
// The holds of a part's vertices are linear in its masses' displacements U. Together they ask for
// the least of ½ Uᵀ H U − bᵀ U among the rigid U, however many they are. Of the six rigid motions,
// those that change this are *held*, and the rest are free.
//
// Every function is collective, and does nothing without rigid bodies.
#pragma once

#include "model/constraints/constraints.h"
#include "model/rigid/rigid.h"

// Sum up the constraints' holds, after those have changed, and after their targets have.
void rigid_holds_activate(Constraints *constraints);
void rigid_holds_aim(const Constraints *constraints);

// Both replace what is not free of the masses' values, and give the vertices theirs. The first may
// complain of targets that no rigid motion meets. In the second, `a` may be NULL.
void rigids_impose_targets(const Constraints *constraints, Vec3 *u);
void rigids_impose_rates(const Constraints *constraints, const Vec3 *u, Vec3 *v, Vec3 *a);

// Leaves the free part of a field at the masses, and zero at the vertices. Not collective.
void rigids_keep_free(const Constraints *constraints, const Vec3 *u, Vec3 *field);

// An orthonormal basis of those motions. Gives their number. Not collective.
int rigid_free_motions(const Constraints *constraints, const RigidPart *part, const Vec3 *u,
                       Quartet *free);

// Adds the way from u to the targets, to first order, unless `way` is NULL. Gives how many of this
// rank's parts are off them. Not collective.
Index rigids_add_way(const Constraints *constraints, const Vec3 *u, Vec3 *way);

// Newton's line search moves the masses straight from u, so that springs on them stay linear. The
// first makes the vertices follow, or gives NaN for too large a turn. The second then makes the
// parts rigid again, and refuses targets that no rigid motion meets.
void rigids_follow_move(const Model *model, const Vec3 *u, Vec3 *moved);
void rigids_restore(const Constraints *constraints, bool is_on_targets, Vec3 *u);

// Adds the stiffness that the masses' `imbalance` gives against turning. Not collective.
void rigids_add_turning_stiffness(const Constraints *constraints, const Vec3 *u,
                                  const Vec3 *imbalance, double convexity, BlockMatrix *matrix);
// Makes all but the free motions too stiff to take part in a solve, and may steady the
// free ones: both by so many times the part's own stiffness. Not collective.
void rigids_hold_matrix(const Constraints *constraints, const Vec3 *u, double stiffening,
                        double steadying, BlockMatrix *matrix);

// Replaces the masses' `imbalance` by a field whose held parts at the vertices are the reactions.
// Where the holds are more than are needed, they share them as equal springs would.
void rigids_find_reactions(const Constraints *constraints, const Vec3 *u, Vec3 *imbalance);
