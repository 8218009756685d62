// What is due at which step. It depends on the case alone, so no variant or timing can move an event.
#pragma once

#include "base/case.h"

// The state is checked for divergence at least this often.
enum { SURVEY_INTERVAL = 1000 };

typedef struct {
    bool survey;   // always, if anything is to be written
    bool residual; // a part of the survey
    bool lift;     // a sample for the Strouhal number
    bool row;      // of monitor.csv and perf.jsonl
    bool fields, frame, checkpoint;
} Agenda;

Agenda agenda_at(const Case *setup, int64_t step);

// The first step after `step` at which anything is due, or else the last one.
int64_t agenda_next_step(const Case *setup, int64_t step);
