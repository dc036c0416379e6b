#include "geometry/halving.h"

#include <math.h>

// Hoare's selection: no item before `middle` lies beyond one from there on.
static void select_middle(Item *items, Index begin, Index middle, Index end, int axis) {
    for (Index last = end - 1; begin < last;) {
        const float pivot = items[middle].center[axis];
        Index low = begin, high = last;
        while (low <= high) {
            while (items[low].center[axis] < pivot)
                low++;
            while (pivot < items[high].center[axis])
                high--;
            if (low <= high) {
                const Item swapped = items[low];
                items[low++] = items[high];
                items[high--] = swapped;
            }
        }
        begin = high < middle ? low : begin;
        last = middle < low ? high : last;
    }
}

void cut_items(Item *items, Index begin, Index middle, Index end) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (const Item *item = items + begin; item < items + end; item++)
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = item->center[axis] < low[axis] ? item->center[axis] : low[axis];
            high[axis] = item->center[axis] > high[axis] ? item->center[axis] : high[axis];
        }
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        longest = high[axis] - low[axis] > high[longest] - low[longest] ? axis : longest;
    select_middle(items, begin, middle, end, longest);
}

void sort_items(Item *items, Index begin, Index end) {
    if (end - begin <= 4)
        return;
    const Index middle = begin + (end - begin) / 2;
    cut_items(items, begin, middle, end);
    sort_items(items, begin, middle);
    sort_items(items, middle, end);
}
