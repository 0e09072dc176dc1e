/* Findings as a table, for the sections that list them. */
#ifndef SECTIONS_FINDING_TABLE_H
#define SECTIONS_FINDING_TABLE_H

#include <gpureport/section.h>

#include "facts/facts.h"

enum finding_table_kind {
    FINDINGS_OPEN,    /* with the next step */
    FINDINGS_DATA,    /* the same, for data formats only */
    FINDINGS_IGNORED, /* with the policy's reason and date */
    FINDINGS_RECURRING,
    FINDINGS_RESOLVED
};

void finding_table_add(struct arena *scratch, gpureport_block *group, const char *key,
                       const char *title, const finding_vector *findings,
                       enum finding_table_kind kind);

/*
 * The facts' findings or doubts without what only follows from a node's cause. A row that is the
 * cause on none of its nodes comes after the row that is, and takes its next step.
 */
finding_vector findings_for_people(struct arena *arena, const struct facts *facts,
                                   const finding_vector *findings);

#endif
