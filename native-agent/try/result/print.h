/* A job's result, as JSON and for people. */
#pragma once

#include "result/diagnosis.h"

const char *outcome_name(const struct job *job, enum grade grade);

/* The members of the result. The caller opens and closes the object, and may add to it. */
void print_members(const struct job *job, const struct diagnosis *diagnosis);

void print_headline(const struct job *job, const struct diagnosis *diagnosis);
void print_details(const struct job *job, const struct diagnosis *diagnosis);
void print_findings(const struct diagnosis *diagnosis);
