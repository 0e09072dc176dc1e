gpureport(3)

# NAME

gpureport - make reports on a GPU cluster from a C program

# SYNOPSIS

```
#include <gpureport/gpureport.h>
#include <gpureport/log_table.h>

cc program.c $(pkg-config --cflags --libs gpureport)
```

# DESCRIPTION

A handle is configured, fed, built and then used, in that order. The headers give
each function's prototype and contract.

Functions return 0 or a negative errno, and *gpureport\_error*() has the message.
A callback's negative result comes back unchanged, which is how to cancel. Once a
feeding call or the build has failed, every later call fails in the same way, so
no report comes from half of an input.

One thread uses a handle at a time, and handles share nothing. The library never
exits or prints, and leaves signals and the locale alone.

## The handle

*gpureport\_new*(), *gpureport\_free*(), *gpureport\_error*(), *gpureport\_version*()

*gpureport\_collector\_script*()
	The shell script to run on each node.

## Configuring

*gpureport\_load\_plugin*()
	Loads sections from a shared object; see *gpureport-section*(3).

*gpureport\_set*()
	Sets an option. A mistyped key is an error.

*gpureport\_on\_progress*()
	Names a callback for long reads, which can cancel them.

## Feeding

*gpureport\_read*()
	Reads a file, a folder, an SQLite file or a postgresql:// URI.

*gpureport\_read\_stream*()
	Reads bytes from a callback.

*gpureport\_push*()
	Takes one of an engine's rows from memory.

*gpureport\_compare*()
	Names an older, built report for the section "changes".

## Building and using

*gpureport\_build*()
	Ends the input, applies the rules and fills the sections.

*gpureport\_verdict*()
	GPUREPORT\_OK, GPUREPORT\_UNKNOWN, GPUREPORT\_WARN or GPUREPORT\_FAIL.

*gpureport\_complete*()
	0 if something unread could hide a fault, whatever the verdict; else 1.

*gpureport\_render*()
	Writes a format through a callback, as often as needed.

*gpureport\_fact\_count*(), *gpureport\_fact\_text*(), *gpureport\_fact\_number*()
	Read the tables under FACTS.

*gpureport\_fact\_exists*(), *gpureport\_fact\_column*()
	Say which tables and columns there are, and never fail a report.

## The log table

*gpureport\_ingest\_begin*(), *gpureport\_ingest\_commit*()
	Store what the handle is fed between them as a session, all or nothing.

*gpureport\_list\_sessions*(), *gpureport\_prune*()
	Make the report a list of the sessions there, or of those removed. After
	*gpureport\_build*() it can be rendered, or read as the fact table "sessions".

# OPTIONS

Most are named as the flags of *gpureport*(1) are. A switch takes "yes" or "no".

The report
	sections, workflow, title, policy, expect-nodes, today

The input
	node (can change between inputs), input-format, date-order, node-prefix,
	prometheus-step, prometheus-timeout

The log table
	session, run, workflow-name, at, allow-running, schema, sessions-table,
	logs-table, results-table, connect-timeout, statement-timeout, ingest.run,
	ingest.started, ingest.workflow-name, ingest.temp-dir, prune.older-than,
	prune.keep, prune.dry-run. A session is an id, latest, previous, or counterpart:
	the previous one that is not of other nodes.

A section
	SECTION.OPTION, as "gpureport list sections" shows them.
	json-state.actor.NAME takes that actor's state as JSON text.

A format, at any step
	text.color, markdown.max-bytes, junit.fail-on, csv.table, html.stylesheet

# FACTS

Columns with a # are numbers. An unknown cell gives NULL or -ENODATA, never zero.

At any step:

warnings
	source, line#, message

sections
	name, title, order#, summary, options

formats
	name, extension, summary

rules
	name, severity, summary, advice

attributes
	name, subject, type, unit, area, summary

prometheus-query
	One row, in seconds: start#, end# and window# from
	utilization's options, then step# and timeout#

From a section's inspect callback on, whichever sections are shown. PLACE is time,
source and line#. A subject is "gpu3", a port, or unknown for the node.

nodes
	node, gpus# by its own tools, probed#, problem, problem\_kind,
	problem\_severity, each node attribute, and once the verdict is reached,
	status

gpus
	From every source: node, subject, vendor, toolkit, PLACE, each GPU attribute

ports
	node, subject, PLACE, each port attribute

facts
	Every observation: node, subject, attribute, type, value (# unless the type is
	text), PLACE

gpu-kinds
	A node's equal GPUs, by its own tools: node, vendor, name, arch, driver,
	toolkit, vram\_mib#, count#, whole# (0: there may be more), first\_only#

events
	node, subject, kind, code#, count#, text, meaning, PLACE

measurements
	node, subject, name, value#, unit, setup, PLACE

owners
	node, subject, workload, kind, project, namespace, pool, share#,
	utilization#, PLACE

slurm-nodes
	node, state, status, reason, partitions, block, gres, gpus#, free\_gpus#,
	cpus#, free\_cpus#, memory\_mb#, free\_mb#, PLACE

checks
	node, name, status, message, tag, PLACE

transitions
	actor, node, label, note, ok#, error, ignored#, PLACE with the time as logged

From a section's emit callback on:

findings
	A row per node and finding, worst first: rule, severity, node, message, advice,
	subject, PLACE

notices
	message: why the log is not the whole run

After the build, any table of a section in the report can be read by its JSON
keys, as "cluster.nodes" or, for the section's first table, "cluster". A list is
joined with commas, a host set is folded, and true is the number 1.

# ERRORS

*-EINVAL*
	The caller's mistake: an unknown name, a bad value or a call out of order.

*-ENODATA*
	An input held nothing recognisable.

*-EBADMSG*, *-E2BIG*
	An input is corrupt, or past a limit.

*-ENOTSUP*
	A plugin, struct or database is newer than the library.

Others, such as -ENOENT and -ENOMEM, mean what they do elsewhere.

# SEE ALSO

*gpureport*(1), *gpureport-section*(3)
