/* Tells a server's location from a path, so that no message repeats a password in it. */
#ifndef BASE_LOCATION_H
#define BASE_LOCATION_H

#include "base/text.h"

/* Whether it has "password=" or its like, as a connection string or a URI's query may. */
bool location_has_password_key(struct text text);
/* Whether it is a URI, a connection string or USER:PASSWORD@HOST, in any tool's spelling. */
bool location_is_remote(struct text text);

#endif
