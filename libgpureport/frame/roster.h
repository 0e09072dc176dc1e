/*
 * The nodes of one log, and how each one's command ended. A fan-out tool reports that on stderr,
 * which can overtake the output, so endings are held back until the log has been read.
 */
#ifndef FRAME_ROSTER_H
#define FRAME_ROSTER_H

#include "frame/frame.h"

/* Later ones explain more, and win: a node that times out is then also killed. */
enum ending {
    ENDING_NONE,
    ENDING_EXIT,
    ENDING_EXIT_255, /* ssh's own code for a failure, but nvidia-smi's too */
    ENDING_UNREACHABLE,
    ENDING_TIMEOUT
};

struct member {
    struct text name;
    bool implied; /* the log does not name it, or not for sure */
    bool printed;
    bool mid_line;       /* its last line was a piece of a longer one */
    bool ssh_spoke_last; /* if the node went on, it was its own ssh that failed */
    enum ending ending;
    uint64_t line;
    const char *cause, *ssh_failure;
    uint64_t prompt_line; /* of the last command that it was told of */
};

/* Zero is an empty roster. */
struct roster {
    struct map members;
    struct member *last;
};

typedef VECTOR(struct member *) member_vector;

/* NULL if the log has not named it so far. */
struct member *roster_find(struct roster *roster, struct text name);
/* The same, but adds a new one. NULL fails the context. */
struct member *roster_add(struct frame_input *input, struct roster *roster, struct text name);
/*
 * Adds what may be a node's label or a stray line's first word, such as "date". A doubtful one is
 * implied: it becomes a node only if a parser knows its lines. NULL for what is surely no node.
 */
struct member *roster_add_label(struct frame_input *input, struct roster *roster, struct text label,
                                struct text text);
/* Replaces `members` with the nodes of a host list. A bad list fails the context. */
int roster_add_set(struct frame_input *input, struct roster *roster, struct text set, uint64_t line,
                   member_vector *members);

/* Passes on `text`, the node's part of `line`. Each returns 0 or the context's error. */
int member_print(struct frame_input *input, struct member *member, struct text text,
                 const struct source_line *line);
/* A piece of a very long line comes alone. */
int member_print_burst(struct frame_input *input, struct member *member, const struct burst *burst);
/* Says which command the following lines answer, as a transcript would. */
int member_prompt(struct frame_input *input, struct member *member, struct text command,
                  uint64_t line);
int member_end_output(struct frame_input *input, const struct member *member, uint64_t line);
void member_set_ending(struct frame_input *input, struct member *member, enum ending ending,
                       struct text cause, uint64_t line);
/* The same for each node of a host list. Returns 0 or the context's error. */
int roster_set_ending(struct frame_input *input, struct roster *roster, struct text set,
                      enum ending ending, struct text cause, uint64_t line);
/* Reports the endings, and ends the outputs if a step or shape follows, which may run the same. */
int roster_end(struct frame_input *input, struct roster *roster);

/* Sends an entry of the input's line `line`. */
static inline int frame_emit(struct frame_input *input, struct entry *entry, uint64_t line)
{
    entry->place = (struct place){input->source, line};
    return input->sink->entry(input->sink->user, entry);
}

/* Says that the log lacks part of the run. */
int frame_gap(struct frame_input *input, uint64_t line, const char *message);
/* Says that what the log shows of a node's GPUs is a guess. */
int frame_doubt(struct frame_input *input, struct text node, uint64_t line, const char *reason,
                const char *remedy);
/* Fails the read of a log that cannot be understood, or is past a limit. */
int frame_refuse(struct frame_input *input, int error, uint64_t line, const char *message);

#endif
