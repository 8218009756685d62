#pragma once

#include "base/case.h"
#include "base/flow.h"

// Fills `flow`, row by row, with the case's initial state in `box`. INITIAL_FILE gives rest.
void initial_flow(const Case *setup, Box box, Flow *flow);
