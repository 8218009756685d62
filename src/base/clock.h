#pragma once

// Seconds since some fixed moment. The clock never runs backwards.
double clock_seconds(void);
