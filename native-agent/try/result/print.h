/* A job's result, as JSON and for people. */
#pragma once

#include "result/diagnosis.h"

/* The members of the result. The caller opens and closes the object, and may add to it. */
void print_members(const struct job *job, const struct diagnosis *diagnosis);

void print_summary(const struct job *job, const struct diagnosis *diagnosis);
void print_findings(const struct diagnosis *diagnosis);
