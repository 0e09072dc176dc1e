/* Text that neither a terminal nor a CI runner can take for a command. */
#ifndef RENDER_SAFE_TEXT_H
#define RENDER_SAFE_TEXT_H

#include "base/buffer.h"

/* Printable UTF-8 on one line, with a blank put into "##[name]" and "##vso[name]". */
void safe_text_write(struct buffer *out, struct text text);
/* The same for what starts a line, where "::name::" is a command too and gets a backslash. */
void safe_text_write_line(struct buffer *out, struct text line);

#endif
