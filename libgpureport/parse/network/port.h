/* What ibstat, ibstatus and sysfs say of a port, in one spelling. */
#ifndef PARSE_NETWORK_PORT_H
#define PARSE_NETWORK_PORT_H

#include "parse/fields.h"

/* The keys of all three. */
extern const struct field port_fields[];

/* The node's port "ADAPTER/NUMBER", added if it is new. NULL fails the context. */
struct device *port_named(struct parse *parse, struct text adapter, int64_t number);
void port_observe(struct parse *parse, struct device *port, struct column column,
                  struct text value);

#endif
