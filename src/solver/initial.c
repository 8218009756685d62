#include "solver/initial.h"

#include <math.h>

// Minion and Brown (1997), J. Comput. Phys. 138, 734: the thin double shear layer.
static const double LAYER_STEEPNESS = 80;
static const double LAYER_PERTURBATION = 0.05;

// The bump's standard deviation, as a share of the shorter side.
static const double BUMP_WIDTH = 0.1;

// Every state is put together from functions of x and functions of y, so few of them need evaluating.
typedef struct {
    double sine, cosine; // of one period over the domain
    double envelope;     // the bump's bell, or the shear layer's profile
} Factors;

static Factors factors_at(const Case *setup, int64_t cell, int64_t length) {
    double position = ((double)cell + 0.5) / (double)length;
    Factors factors = {.sine = sin(2 * M_PI * position), .cosine = cos(2 * M_PI * position)};
    if (setup->initial.type == INITIAL_SHEAR_LAYER)
        factors.envelope = tanh(LAYER_STEEPNESS * (0.25 - fabs(position - 0.5)));
    if (setup->initial.type == INITIAL_BUMP) {
        double deviation = BUMP_WIDTH * (double)min64(setup->nx, setup->ny);
        double distance = (position - 0.5) * (double)length / deviation;
        factors.envelope = exp(-distance * distance / 2);
    }
    return factors;
}

// The component along the longer side peaks at the amplitude. The other is less, which keeps the divergence
// zero.
static Flow taylor_green(const Case *setup, Factors x, Factors y) {
    double scale = setup->initial.amplitude / (double)max64(setup->nx, setup->ny);
    double peak_x = scale * (double)setup->nx;
    double peak_y = scale * (double)setup->ny;
    double pressure =
        (peak_x * peak_x * (1 - 2 * x.sine * x.sine) + peak_y * peak_y * (1 - 2 * y.sine * y.sine)) / 4;
    return (Flow){1 + 3 * pressure, peak_x * x.sine * y.cosine, -peak_y * x.cosine * y.sine};
}

static Flow flow_at(const Case *setup, Factors x, Factors y) {
    double amplitude = setup->initial.amplitude;
    switch (setup->initial.type) {
    case INITIAL_UNIFORM: return (Flow){1, amplitude, 0};
    case INITIAL_SHEAR_WAVE: return (Flow){1, amplitude * y.sine, 0};
    case INITIAL_TAYLOR_GREEN: return taylor_green(setup, x, y);
    case INITIAL_SHEAR_LAYER:
        return (Flow){1, amplitude * y.envelope, LAYER_PERTURBATION * amplitude * x.cosine};
    case INITIAL_BUMP: return (Flow){1 + amplitude * x.envelope * y.envelope, 0, 0};
    default: return (Flow){1, 0, 0};
    }
}

void initial_flow(const Case *setup, Box box, Flow *flow) {
    enum { STRIP_WIDTH = 256 };
    Factors columns[STRIP_WIDTH];
    for (int64_t x0 = box.x0; x0 < box.x1; x0 += STRIP_WIDTH) {
        int64_t width = min64(STRIP_WIDTH, box.x1 - x0);
        for (int64_t i = 0; i < width; i++) columns[i] = factors_at(setup, x0 + i, setup->nx);
        for (int64_t y = box.y0; y < box.y1; y++) {
            Factors row = factors_at(setup, y, setup->ny);
            Flow *strip = flow + box_offset(box, x0, y);
            for (int64_t i = 0; i < width; i++) strip[i] = flow_at(setup, columns[i], row);
        }
    }
}
