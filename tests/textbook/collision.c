// The collision operators in their ordinary form, one population at a time.
#include <math.h>

#include "tests/textbook/model.h"

Flow textbook_moments(const Fluid *fluid, const double f[DIRECTIONS]) {
    double density = 0;
    Point momentum = {fluid->force_x / 2, fluid->force_y / 2};
    for (int i = 0; i < DIRECTIONS; i++) {
        density += f[i];
        momentum.x += ex[i] * f[i];
        momentum.y += ey[i] * f[i];
    }
    return (Flow){density, momentum.x / density, momentum.y / density};
}

double textbook_equilibrium(Flow flow, int i) {
    double eu = ex[i] * flow.ux + ey[i] * flow.uy;
    return w[i] * flow.density * (1 + 3 * eu + 4.5 * eu * eu - 1.5 * (flow.ux * flow.ux + flow.uy * flow.uy));
}

static double guo_source(const Fluid *fluid, Flow flow, int i) {
    double eu = ex[i] * flow.ux + ey[i] * flow.uy;
    return w[i] * ((3 * (ex[i] - flow.ux) + 9 * eu * ex[i]) * fluid->force_x +
                   (3 * (ey[i] - flow.uy) + 9 * eu * ey[i]) * fluid->force_y);
}

static double smagorinsky_omega(const Fluid *fluid, double density, const double excess[DIRECTIONS]) {
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (int i = 0; i < DIRECTIONS; i++) {
        xx += ex[i] * ex[i] * excess[i];
        xy += ex[i] * ey[i] * excess[i];
        yy += ey[i] * ey[i] * excess[i];
    }
    double stress = sqrt(2 * (xx * xx + 2 * xy * xy + yy * yy));
    double tau = 1 / fluid->omega;
    return 2 / (tau + sqrt(tau * tau + 18 * fluid->smagorinsky * fluid->smagorinsky * stress / density));
}

// The rate that makes (1 / omega - 1/2) (1 / rate - 1/2) equal to `magic`.
static double partner_rate(double omega, double magic) {
    return 1 / (magic / (1 / omega - 0.5) + 0.5);
}

static void relax_even_and_odd(double even_rate, double odd_rate, const double excess[DIRECTIONS],
                               double removed[DIRECTIONS]) {
    for (int i = 0; i < DIRECTIONS; i++)
        removed[i] = even_rate * (excess[i] + excess[reverse[i]]) / 2 +
                     odd_rate * (excess[i] - excess[reverse[i]]) / 2;
}

enum { MOMENTS = 6 }; // those that collisions do not conserve

// Bulk, two of shear, two of third order and one of fourth.
static double hermite(int moment, int i) {
    double xx = ex[i] * ex[i] - 1.0 / 3;
    double yy = ey[i] * ey[i] - 1.0 / 3;
    const double polynomials[MOMENTS] = {xx + yy, xx - yy, ex[i] * ey[i], xx * ey[i], yy * ex[i], xx * yy};
    return polynomials[moment];
}

static void relax_moments(const double rates[MOMENTS], const double excess[DIRECTIONS],
                          double removed[DIRECTIONS]) {
    for (int moment = 0; moment < MOMENTS; moment++) {
        double size = 0;
        double norm = 0;
        for (int i = 0; i < DIRECTIONS; i++) {
            size += hermite(moment, i) * excess[i];
            norm += hermite(moment, i) * hermite(moment, i) * w[i];
        }
        for (int i = 0; i < DIRECTIONS; i++)
            removed[i] += rates[moment] * size / norm * w[i] * hermite(moment, i);
    }
}

void textbook_collide(const Fluid *fluid, const double f[DIRECTIONS], double collided[DIRECTIONS]) {
    // Guo's scheme is f + source - Rates (f - equilibrium + source / 2), whatever the operator.
    Flow flow = textbook_moments(fluid, f);
    double excess[DIRECTIONS];
    for (int i = 0; i < DIRECTIONS; i++)
        excess[i] = f[i] - textbook_equilibrium(flow, i) + guo_source(fluid, flow, i) / 2;

    double omega = smagorinsky_omega(fluid, flow.density, excess);
    double removed[DIRECTIONS] = {0};
    switch (fluid->collision) {
    case COLLISION_BGK:
        for (int i = 0; i < DIRECTIONS; i++) removed[i] = omega * excess[i];
        break;
    case COLLISION_TRT:
        relax_even_and_odd(omega, partner_rate(fluid->omega, fluid->magic), excess, removed);
        break;
    case COLLISION_MRT: relax_moments((double[]){1.2, omega, omega, 1.4, 1.4, 1.2}, excess, removed); break;
    case COLLISION_REGULARIZED:
        relax_moments((double[]){omega, omega, omega, 1, 1, 1}, excess, removed);
        break;
    }
    for (int i = 0; i < DIRECTIONS; i++) collided[i] = f[i] + guo_source(fluid, flow, i) - removed[i];
}
