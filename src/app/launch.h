// From a case to a solver that is ready to step. Every function but the last is collective.
#pragma once

#include "app/run_options.h"
#include "io/output/state_access.h"
#include "perf/roofline.h"

// Plans the case, fails where memory is short, and places the threads.
Status launch_plan(const World *world, const Case *setup, Plan *plan, Error *error);

// As --bandwidth asks. Best called before the lattice is allocated, while there is memory to measure with.
Ceilings launch_ceilings(const World *world, const Plan *plan, const RunOptions *options);

// Creates the solver in the case's initial state, which may come from a file. Failure leaves `*solver` NULL.
Status launch_solver(const World *world, const Case *setup, const Plan *plan, Solver **solver, Error *error);

// Lets the readers and writers of files reach this solver.
StateAccess launch_state_access(Solver *solver);
