// The pairs that come near between two sets of simplices.
#pragma once

#include "base/harvest.h"
#include "contact/search/pair.h"
#include "contact/search/tracks.h"

typedef struct {
    Elements elements;
    int size;         // of each, in corners
    MovingBox *boxes; // of askers, which go fastest if near ones follow each other
    BoxTree *tree;    // of the others
} Party;

// Each of some elements, the askers, against others. Two whose boxes are both known are left out.
typedef struct {
    const Tracks *tracks; // to the points' `aim`
    Party askers, others;
    enum { OWN_ASKERS, SAME_ELEMENTS, GUEST_ASKERS, OBSTACLE_OTHERS } kind;
    enum { ANY_PAIR, ROD_ASKERS, EITHER_A_ROD } choice;
} Meeting;

// Gives Candidates, and stops soon after `limit` of them.
Harvest hold_meeting(Scope *scope, const Meeting *meeting, Index limit);
