#include <math.h>
#include <stdlib.h>

#include "tests/textbook/model.h"

// A point is inside a convex polygon if it lies on the same side of every edge.
static bool inside_convex_polygon(const Obstacle *polygon, Point point) {
    int64_t edges_to_the_left = 0;
    for (int64_t i = 0; i < polygon->point_count; i++) {
        Point from = polygon->points[i];
        Point to = polygon->points[(i + 1) % polygon->point_count];
        edges_to_the_left += (to.x - from.x) * (point.y - from.y) < (to.y - from.y) * (point.x - from.x);
    }
    return edges_to_the_left == 0 || edges_to_the_left == polygon->point_count;
}

bool textbook_inside(const Obstacle *obstacle, Point point) {
    switch (obstacle->shape) {
    case SHAPE_CIRCLE:
        return hypot(point.x - obstacle->centre.x, point.y - obstacle->centre.y) < obstacle->radius;
    case SHAPE_RECTANGLE:
        return point.x > obstacle->low.x && point.x < obstacle->high.x && point.y > obstacle->low.y &&
               point.y < obstacle->high.y;
    case SHAPE_POLYGON: return inside_convex_polygon(obstacle, point);
    case SHAPE_IMAGE: return obstacle->mask.solid[(int64_t)point.y * obstacle->mask.width + (int64_t)point.x];
    default: abort();
    }
}

double textbook_wall_distance(const Obstacle *obstacle, Point end, int i) {
    double outside = 0;
    double inside = 1;
    for (int halving = 0; halving < 60; halving++) {
        double middle = (outside + inside) / 2;
        Point point = {end.x - (1 - middle) * ex[i], end.y - (1 - middle) * ey[i]};
        *(textbook_inside(obstacle, point) ? &inside : &outside) = middle;
    }
    return inside;
}
