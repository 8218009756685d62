#include "physics/rates.h"

// MRT damps sound and the moments that carry no physics, whatever the viscosity.
static const Rate mrt_bulk = {.value = 1.2};
static const Rate mrt_third = {.value = 1.4};
static const Rate mrt_fourth = {.value = 1.2};

static double odd_rate(double even_rate, double magic) {
    return 1 / (magic / (1 / even_rate - 0.5) + 0.5);
}

Rates rates_for(const Fluid *fluid) {
    double omega = fluid->omega;
    Rate shear = {.value = omega, .follows_shear = true};
    Rate erase = {.value = 1};
    switch (fluid->collision) {
    case COLLISION_TRT: return (Rates){omega, shear, {.value = odd_rate(omega, fluid->magic)}, shear};
    case COLLISION_MRT: return (Rates){omega, mrt_bulk, mrt_third, mrt_fourth};
    case COLLISION_REGULARIZED: return (Rates){omega, shear, erase, erase};
    case COLLISION_BGK: break;
    }
    return (Rates){omega, shear, shear, shear};
}

Operator operator_for(const Fluid *fluid) {
    if (fluid->force_x != 0 || fluid->force_y != 0 || fluid->smagorinsky > 0) return OPERATOR_MOMENTS;
    if (fluid->collision == COLLISION_BGK) return OPERATOR_BGK;
    return fluid->collision == COLLISION_TRT ? OPERATOR_TRT : OPERATOR_MOMENTS;
}

int collision_flops(const Fluid *fluid) {
    static const int flops[] = {[OPERATOR_BGK] = 77, [OPERATOR_TRT] = 93, [OPERATOR_MOMENTS] = 117};
    enum { SUBGRID_FLOPS = 21 };
    return flops[operator_for(fluid)] + (fluid->smagorinsky > 0 ? SUBGRID_FLOPS : 0);
}
