/* The choice of a method, made once, and the settings that each can use. */
#ifndef CLONAL_SAMPLER_CHOICE_H
#define CLONAL_SAMPLER_CHOICE_H

#include "method/method.h"

/* `stored` is the fit that the run resumes from, or NULL. A new run refuses any setting that its
 * method cannot use. */
clonal_status choose_method(const clonal_model *model, const struct problem *problem,
                            const struct best_fit *stored, const struct method **method);

#endif
