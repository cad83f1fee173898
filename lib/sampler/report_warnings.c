/* Every reason to doubt a fit, with a code that a pipeline can act on. */
#include "sampler/report.h"

clonal_status report_warnings(const struct report *report, clonal_table **table)
{
    const struct solution *solution = report->solution;
    clonal_table *rows = warnings_begin();
    for (size_t i = 0; i < solution->warning_count; i++) {
        const struct warning *warning = &solution->warnings[i];
        warnings_add(rows, warning->code,
                     warning->sample == UNKNOWN ? NULL : report->tumour->samples[warning->sample],
                     warning->message);
    }
    warnings_add_notes(rows, solution->notes, solution->note_count);
    warnings_add_notes(rows, report->study->notes, report->study->note_count);
    return table_finish(rows, table);
}
