gpureport-formats(5)

# NAME

gpureport-formats - what gpureport writes for other programs to read

# DESCRIPTION

The collector's output and the log table are stable: every later release reads
them. The JSON report is described by report.schema.json in share/doc/gpureport.

# THE COLLECTOR'S OUTPUT

These lines stand among the tools' output. A reader skips keys that it does not
know.

*===== GPU INFO =====*
	Always the first line.

*GPUREPORT\_NODE:* _name_
	Always the second. It names the node if neither the log nor *--node* does.

*GPUREPORT\_FORMAT:* 2
	The format's version.

*GPUREPORT\_TIME:* 2026-01-30T10:00:00+00:00
	When it ran.

*GPUREPORT\_KERNEL:*, *GPUREPORT\_OS:*, *GPUREPORT\_FABRIC\_MANAGER:*
	The node's attributes.

*GPUREPORT\_AREA:* _area_ read|absent|denied|failed
	The last two leave the node unknown.

*GPUREPORT\_DRIVER\_CUDA:* _version_
	The highest CUDA that the driver supports, if no toolkit is installed.

*GPUREPORT\_FAILED:* _tool_ ..., *GPUREPORT\_WARNING:* _tool_ ...
	A tool hung or exited badly: a problem that fails or warns.

*GPUREPORT\_OWNERS:* listed|unknown
	Whether the process list is whole, so that a GPU with no process is free.

*GPUREPORT\_PROCESS:* gpu= pid= memory\_mib= user= job= pod= partition= account= name=
	One process on one GPU, which is an NVIDIA UUID or an AMD index. An empty
	value is unknown.

*GPUREPORT\_END:* complete
	Always the last line. Without it the node has a timeout problem.

# THE LOG TABLE

*sessions*, *logs* and *node\_results* have the engine's columns. An ingest alters
none of them, and adds four tables. With *--sessions-table* _NAME_ they are
gpureport\_NAME\_schema and so on, so that two log tables can share a schema.

*gpureport\_schema*(version)
	Holds 2. An ingest raises 1 to 2, and leaves the stored rows alone. A database
	with a higher version is refused, untouched.

*gpureport\_runs*(run\_key, name, session\_id)
	Each ingested session's name, or the digest of its content.

*gpureport\_inputs*(session\_id, digest, first\_id, row\_count)
	Each input's digest and range of row ids.

*gpureport\_nodes*(session\_id, name)
	Each ingested session's nodes.

## Rows

Rows of a CSV export or store text log are stored as they are, except that NUL
bytes are dropped and bytes that are not UTF-8 become U+FFFD. Other inputs become
the engine's own stdout, stderr and transition rows wherever those say
everything. Since version 2, one row holds up to 64 KiB of a node's lines, and
those of an input that names no node are labelled *gpureport:implied*.

Since version 2, a row labelled *gpureport:places* says where the rows after it
were read. Its second line is the input's name. Its first has a word for each
row: the step from the line before to the row's first line, and after commas the
steps to its further lines. 1\*4 is four steps of 1.

Anything else goes in a row labelled *gpureport:event*, whose node\_id
is node-NAME, or cli without a usable name. Its message is a kind and then
members, separated by tabs:

```
line	implied	node=saved	text=bell\\x07
unreachable	node=gpu07	text=ssh: connect to host gpu07 port 22: No route to host
```

A reader warns of an unknown kind, and passes over an unknown member.

*line*
	_node_ printed _text_.

*output-end*
	The command on _node_ ended. A transition row implies this too.

*transition*
	A step of _actor_ ended, with _label_, _note_ and, if it failed, the cause in
	_text_.

*unreachable*, *timeout*, *exit*
	_node_ did not answer, was cut off, or ended badly; _text_ says how.

*failure*
	The workflow failed on _node_ or, without one, as a whole; _text_ says why.

*workflow*
	The run is of the workflow or playbook named _text_.

*gap*
	The log lacks part of the run; _text_ says what.

The members are:

*node=*, *time=*, *actor=*, *label=*, *note=*, *text=*
	Left out when empty. Backslashes, control bytes and bytes that are not UTF-8
	are written \\xHH.

*implied*
	The log named no node; the name is the file's, or that of *--node*.

*stderr*
	The line came on stderr.

*continues*
	The node's next line is more of this one.

*ok*, *ignored*
	The step succeeded; or it failed, and the workflow chose to go on.

# JUNIT

The suites are:

*nodes*
	A case for each node, whichever sections are shown, with its findings and its
	next step. After *gpureport diff* it is called *nothing-new*.

*run*
	One case, with the notices and warnings. It is an error if the log is not the
	whole run or no node answered, and a failure if the worst finding names no
	node.

Each section
	One case with the section's first 64 KiB as output, and one for each row that
	has a name and a status, such as a check. A table of more than 10,000 rows
	gets no cases for those that pass.

The status fail is <failure type="fail">, and warn is <failure type="warn">; with
junit.fail-on=fail it passes and keeps its text as output. Unknown is <error> if
the verdict is unknown, and otherwise <skipped>. A bad row that the verdict does
not count, such as a check that the policy ignores, is skipped.

A case's name holds no result, so it is the same from run to run. Repeated names
get " (2)", even where they differ only in punctuation. The class is
gpureport.SUITE, so that Jenkins does not split a node's address into packages.

# PROMETHEUS

Every metric is a gauge, with no timestamp of its own. These are there whichever
sections are shown. After *gpureport diff* they start with gpureport\_diff\_.

*gpureport\_status*, *gpureport\_node\_status*{node}
	0 ok, 1 unknown, 2 warn, 3 fail.

*gpureport\_complete*
	0 when something unread could hide a fault.

*gpureport\_nodes*{status}
	The number of nodes.

*gpureport\_node\_finding*{node, rule, severity, gpu, port, action}
	1 for each rule that fired, and each GPU or port that it names. _gpu_ is an
	index, or else a bus id or UUID.

*gpureport\_node\_action*{node, action}
	1 for the one action that a node needs, if any.

*gpureport\_collected\_timestamp\_seconds*, *gpureport\_node\_collected\_timestamp\_seconds*{node}
	When the sweep began and when a node was probed, if the log says.

*gpureport\_notices*, *gpureport\_warnings*
	How many there are.

A section's figures are gpureport\_SECTION\_TABLE\_KEY, labelled with the columns
that identify the row, and the help text gives the JSON path. Tables with no such
columns are left out.

- An unknown figure has no sample. A row about several hosts has one for each.
- Figures are in base units: vram\_mib becomes vram\_bytes, and idle\_gpu\_hours
  becomes idle\_gpu\_seconds.
- Words that Prometheus reserves are changed: summary to overview, a final count
  to number and total to all, and the label job to report\_job.
- Rows with equal labels are told apart by repeat="2".

# SEE ALSO

*gpureport*(1)
