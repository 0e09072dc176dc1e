gpureport-section(3)

# NAME

gpureport-section - add a section to gpureport's reports

# SYNOPSIS

```
#include <gpureport/section.h>

int gpureport_plugin_v1(gpureport *report);

cc -shared -fPIC plugin.c $(pkg-config --cflags --libs gpureport)
```

# DESCRIPTION

A section turns facts into blocks, which every format can draw. A plugin defines
*gpureport\_plugin\_v1*() and adds its sections there; a program can add its own
directly. The header gives each function's prototype and contract.

*gpureport\_add\_section*()
	Registers a struct gpureport\_section. Its callbacks run in the order start,
	feed (for each line), inspect, emit and finish.

*gpureport\_get*()
	Reads an option.

*gpureport\_fail*()
	Gives a failing callback its message.

*gpureport\_warn*()
	Adds a warning, such as for a garbled line.

*gpureport\_add\_rule*(), *gpureport\_raise*()
	Declare a rule, and add a finding from feed or inspect.

*gpureport\_add\_attribute*(), *gpureport\_observe*()
	Declare an attribute, and state its value from feed or inspect.

## Blocks

Builders copy their arguments and accept NULL. The first failure comes back from
*gpureport\_build*().

*gpureport\_add\_group*(), *gpureport\_add\_table*(), *gpureport\_add\_paragraph*()
	Add to a group.

*gpureport\_add\_column*(), *gpureport\_add\_row*()
	Shape a table. A group's columns are its fields.

*gpureport\_put\_text*(), *gpureport\_put\_number*(), *gpureport\_put\_bool*()++
*gpureport\_put\_list*(), *gpureport\_put\_hosts*(), *gpureport\_put\_series*()
	Set a cell or a field. One that is not set is unknown.

*gpureport\_put\_display*()
	Says how people see a cell, and leaves its value for data formats.

*gpureport\_add\_line*(), *gpureport\_fold\_hosts*()
	Say how a row reads as prose.

*gpureport\_mark*()
	Gives a block a status, for colour, order and filters.

*gpureport\_hint*()
	Changes how a block looks. A format ignores the hints that it lacks.

# SEE ALSO

*gpureport*(3), and writing-a-section.md in share/doc/gpureport, which lists the
hints.
