gpureport(1)

# NAME

gpureport - report on a GPU cluster from the log of a command run across it

# SYNOPSIS

*gpureport* [*report*] [_OPTIONS_] [_INPUT_...]

*gpureport* _COMMAND_ [_OPTIONS_] ...

# DESCRIPTION

gpureport says which GPUs are there, what is wrong, what changed, what is free
and who wastes it. It reads what nvidia-smi, rocm-smi, amd-smi, xpu-smi, lspci,
Slurm, Kubernetes and the GPU exporters print, as logged by clush, pdsh, Ansible,
a CI job or a workflow engine.

An _INPUT_ is a file, a folder with one file per node, *-* for stdin, or a
postgresql:// URI. Its kind is recognised from its content, and several inputs
make one report. With none, stdin is read, except that *cluster* and *topology*
ask Slurm.

The report goes to stdout; warnings and progress go to stderr. An output file is
written whole or not at all.

Without *--sections*, *--workflow* or *--long*, the text report of more than 16
nodes is folded, and ends with each node's action and the verdict.

# COMMANDS

@COMMANDS@

# OPTIONS

A group of options is listed once, however many commands take it.

@OPTIONS@

# EXIT STATUS

*0*
	The report was written.

*1*
	The status reached *--fail-on*, or the report is incomplete. It was still written.

*2*
	Wrong usage, including a mistake in a policy or workflow file.

*3*
	An input could not be read or held nothing recognisable, or the output could
	not be written.

After Ctrl-C, gpureport cleans up and then dies by the signal.

# ENVIRONMENT

*NO\_COLOR*
	When it is not empty, text has no colour unless *--color always* is given.

*TMPDIR*
	Where a large ingest and an export from H2 wait.

libpq's *PG* variables, services and password file apply to postgresql:// URIs.

# SEE ALSO

*gpureport-formats*(5), *gpureport*(3), *gpureport-section*(3), and the manual in
share/doc/gpureport, which starts with recipes.md.
