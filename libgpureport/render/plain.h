/* What the formats that draw no pictures have in common. */
#ifndef RENDER_PLAIN_H
#define RENDER_PLAIN_H

#include "document/document.h"

/* Whether people see it there. */
bool part_is_plain(const struct part *part);
/* Whether they see one of a table's columns or of a group's fields. */
bool part_has_plain_column(const struct part *part);
/* Whether there is more to see of it than a title. */
bool part_has_plain_content(const struct part *part);

/* A section that nobody asked for is left out if all that it holds is for the page. */
bool section_is_plain(const struct document_section *section);

/* In a comparison the statuses cover only what is new, so "ok" does not mean healthy. */
bool document_judges_only_news(const struct document *document);

/* How many there were, with those past the limit. */
size_t warning_total(const struct context *context);
/* "SOURCE:LINE: MESSAGE", unescaped. */
void warning_write(struct buffer *out, const struct warning *warning);

/* A table's cell as cell_write_display() has it, or as block characters if it is a histogram. */
void cell_write_plain(struct buffer *out, const struct row *row, size_t column);

#endif
