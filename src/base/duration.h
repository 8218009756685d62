#pragma once

// Reads a length of time: a number with s, m, h or d, or a form of Slurm's --time, which are "M", "M:S",
// "H:M:S", "D-H", "D-H:M", "D-H:M:S" and "unlimited". Gives NaN for anything else.
double duration_seconds(const char *text);
