/* The words by which frames tell a node's label from the output of a tool. */
#ifndef FRAME_LABEL_H
#define FRAME_LABEL_H

#include "frame/frame.h"

#define LABELS_ARE_MISSING                                                                         \
    "several nodes' lines have no labels, so they cannot be told apart; "                          \
    "rerun clush or pdsh without -N, or srun with -l"

/* Whether a host name, an inventory alias or an address could be spelled so. */
bool label_is_name(struct text text);
/* The same, or a set of them: "gpu[01-04],amd01". */
bool label_is_set(struct text text);
/* Whether it looks like a cluster's node or nodes, and unlike a key such as "GPU0" or "name". */
bool label_is_typical(struct text text);

/* Whether it is a program or a log level, whose messages begin as a labelled line does. */
bool label_is_speaker(struct text label);

/* Whether a node's own output could call a part or a step so: "gpu0", "ib1", "test2". */
bool label_is_device(struct text label);
/* Whether it says what some output is about, and so is no node's name: "smi", "dmesg", "before". */
bool label_is_topic(struct text label);
/* A file's name without its folder and the endings that no host name has. */
struct text label_of_file(struct text path);

/* Whether the text starts as `shape` does, where each '0' stands for any digit. */
bool label_has_shape(struct text text, const char *shape);

/* Whether this is the line that opens a probe's output: the surest sign. */
bool line_opens_probe(struct text text);
/* Whether it is plainly a line of a GPU tool or a check, and no key's value. */
bool line_is_output(struct text text);
/* Whether it ends as a GPU tool's line does, so that a word which is stuck to it is another's. */
bool line_ends_in_value(struct text text);
/* Finds the command after "$ ", "ops@head:~$ " or "[root@head ~]# ", or after set -x's "+ ". */
bool line_is_prompt(struct text line, struct text *command);
/* Splits "LABEL: text", or "LABEL:" for an empty line. The label has no blank but is unchecked. */
bool label_split(struct text line, struct text *label, struct text *text);

/* Whether the text shows that the label is a node's, however it is spelled. */
bool label_precedes_output(struct text label, struct text text);
/* The name in the collector's "GPUREPORT_NODE: name" line. */
bool label_from_collector(struct text text, struct text *name);

/* False for an empty line and a prompt, which say nothing about a log's shape. */
bool label_is_expected_on(struct text line);

/* The labelled lines of a run, counted to judge whether the labels are nodes. Zero is empty. */
struct label_tally {
    size_t lines, labels, typical, repeats, changes;
    size_t preamble; /* the lines before the first typical label */
    struct text recent[8];
    struct text bare[256]; /* lines without a label, which few inputs need to have looked at */
    size_t bare_count;
    bool certain, labelled_output;
};

/* Call this for each line, and then one of the next two. */
void label_tally_line(struct label_tally *tally, struct text line);
void label_tally_bare(struct label_tally *tally, struct text line);
void label_tally_add(struct label_tally *tally, struct text label, struct text text);
enum frame_match label_tally_match(const struct label_tally *tally);

#endif
