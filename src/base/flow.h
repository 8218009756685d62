#pragma once

// What a cell's populations amount to, in lattice units.
typedef struct {
    double density, ux, uy;
} Flow;
