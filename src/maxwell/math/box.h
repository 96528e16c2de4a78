/* A block of grid points, by their indices. */
#ifndef ASZ_MAXWELL_MATH_BOX_H
#define ASZ_MAXWELL_MATH_BOX_H

#include "dialect/basics.h"

typedef struct {
    int first[3], end[3];
} asz_mx_box;

ASZ_INLINE int asz_mx_side(asz_mx_box box, int axis) {
    return box.end[axis] > box.first[axis] ? box.end[axis] - box.first[axis] : 0;
}

ASZ_INLINE int64_t asz_mx_volume(asz_mx_box box) {
    return (int64_t)asz_mx_side(box, 0) * asz_mx_side(box, 1) * asz_mx_side(box, 2);
}

/* In a dense array [z][y][x] over the box. */
ASZ_INLINE int64_t asz_mx_dense_place(asz_mx_box box, int x, int y, int z) {
    return ((int64_t)(z - box.first[2]) * asz_mx_side(box, 1) + (y - box.first[1])) * asz_mx_side(box, 0) +
           (x - box.first[0]);
}

ASZ_INLINE bool asz_mx_spans(const asz_mx_box *box, int axis, int index) {
    return index >= box->first[axis] && index < box->end[axis];
}

ASZ_INLINE bool asz_mx_holds(const asz_mx_box *box, int x, int y, int z) {
    return asz_mx_spans(box, 0, x) && asz_mx_spans(box, 1, y) && asz_mx_spans(box, 2, z);
}

ASZ_INLINE asz_mx_box asz_mx_overlap(asz_mx_box a, asz_mx_box b) {
    for (int axis = 0; axis < 3; axis++) {
        a.first[axis] = a.first[axis] > b.first[axis] ? a.first[axis] : b.first[axis];
        a.end[axis] = a.end[axis] < b.end[axis] ? a.end[axis] : b.end[axis];
    }
    return a;
}

#endif
