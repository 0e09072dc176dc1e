/* The feeding calls: each input goes through a source and a frame into the handle's sink. */
#include <stdio.h>

#include "base/options.h"
#include "frame/engine/rows.h"
#include "frame/frame.h"
#include "parse/dispatch.h"
#include "report/log_table/ingest.h"
#include "report/parser_thread.h"
#include "report/report.h"
#include "report/runs/runs.h"

struct counted_framing {
    struct framing *framing;
    bool has_text;
    uint64_t count;
    char formats[80];
};

static int take_lines(void *user, const struct source_line *lines, size_t count)
{
    struct counted_framing *input = user;
    for (size_t i = 0; i < count && !input->has_text; i++)
        input->has_text = text_trim_start(lines[i].text).size;
    input->count = lines[count - 1].number;
    return framing_lines(input->framing, lines, count);
}

static struct counted_framing frame_lines(struct context *context, const struct sink *sink,
                                          const struct source_stream *stream, struct text node,
                                          bool in_folder)
{
    const struct frame_input input = {
        .context = context,
        .sink = sink,
        .source = stream->name,
        .node = node,
        .node_is_named = in_folder,
    };
    struct counted_framing lines = {.framing =
                                        framing_new(&input, option_text(context, "input-format"))};
    if (!lines.framing)
        return lines;
    if (stream->read ? !source_read_stream(context, stream, take_lines, &lines)
                     : !source_read_file(context, stream->name, take_lines, &lines))
        framing_end(lines.framing);
    snprintf(lines.formats, sizeof lines.formats, "%s", framing_formats(lines.framing));
    framing_free(lines.framing);
    return lines;
}

/* Reads the stream, or without a callback the file that it names. Returns whether it held text. */
static bool read_lines(gpureport *report, const struct source_stream *stream, struct text node,
                       bool in_folder)
{
    struct parser_thread parsers;
    const bool threaded = report_start_parser_thread(report, &parsers);
    const struct counted_framing lines =
        frame_lines(threaded ? &parsers.context : &report->context,
                    threaded ? &parsers.sink : &report->sink, stream, node, in_folder);
    if (threaded)
        report_end_parser_thread(report);
    /* A read within another leaves the facts to the parsers' thread. */
    struct input *input =
        report->parser_thread
            ? NULL
            : facts_input(&report->facts, facts_source_number(&report->facts, stream->name));
    if (input) {
        input->lines += lines.count;
        input->format =
            lines.has_text ? context_intern(&report->context, text_of(lines.formats)) : NULL;
    }
    return lines.has_text;
}

/* Reads an input that was given by itself. */
static bool read_single(gpureport *report, const struct source_stream *stream)
{
    const char *given = option_text(&report->context, "node");
    const struct text node = given ? text_of(given)
                                   : file_node(&report->context, &report->file_nodes, &report->sink,
                                               stream->name, false);
    return read_lines(report, stream, node, false);
}

static bool read_folder(gpureport *report, const char *path)
{
    string_vector files = {0};
    bool has_text = false;
    source_list_folder(&report->context, path, &files);
    for (size_t i = 0; i < files.count && !context_status(&report->context); i++) {
        const char *file = files.items[i];
        const bool in_subfolder = text_has(text_from(text_of(file), strlen(path) + 1), "/");
        const struct text node =
            file_node(&report->context, &report->file_nodes, &report->sink, file, in_subfolder);
        if (read_lines(report, &(struct source_stream){.name = file}, node, true)) {
            has_text = true;
            continue;
        }
        const struct entry silence = {
            .kind = ENTRY_EXIT, .place = {file, 0}, .node = node, .text = TEXT(EXIT_EMPTY_FILE)};
        if (!context_status(&report->context))
            report->sink.entry(report->sink.user, &silence);
    }
    return has_text;
}

/* Ends one input. Each must hold something that we understand, or at least be plainly empty. */
static void end_input(gpureport *report, bool has_text, bool recognised_before)
{
    struct context *context = &report->context;
    struct facts *facts = &report->facts;
    if (context_status(context))
        return;
    const char *name =
        report->inputs.count ? report->inputs.items[report->inputs.count - 1] : "the input";
    if (!has_text) {
        const struct entry gap = {.kind = ENTRY_GAP,
                                  .place = {name, 0},
                                  .text =
                                      text_of(arena_printf(&context->arena, "%s is empty", name))};
        report->sink.entry(report->sink.user, &gap);
    }
    if ((report->ingest && ingest_end_input(report->ingest)) ||
        dispatch_end_input(report->dispatch))
        return;
    /* An ingest keeps lines that only a later plugin will understand. */
    if (has_text && !facts->recognised && !report->ingest)
        context_fail(
            context, -ENODATA,
            "%s holds no GPU, check, workflow, Slurm or telemetry output that gpureport knows; "
            "collect with 'gpureport collect --script', or name its shape with --input-format",
            name);
    facts->recognised |= recognised_before;
}

static const char *note_input(gpureport *report, const char *name)
{
    const char *kept = context_intern(&report->context, text_of(name));
    if (kept)
        VECTOR_PUSH(&report->context.arena, &report->inputs, kept);
    return kept;
}

/* Returns whether the input held any text. */
static bool read_source(gpureport *report, const char *source)
{
    const enum source_kind kind = source_kind_of(source);
    if (kind == SOURCE_SQLITE || kind == SOURCE_POSTGRESQL) {
        report->has_log_table = true;
        report_read_log_table(report, source);
        return true;
    }
    if (kind == SOURCE_H2)
        return context_fail(&report->context, -ENOTSUP,
                            "%s is an H2 database, which only the gpureport command can export; "
                            "give it --h2-jar",
                            source);
    const char *name = note_input(report, source);
    return name &&
           (kind == SOURCE_FOLDER ? read_folder(report, name)
                                  : read_single(report, &(struct source_stream){.name = name}));
}

int report_read_input(gpureport *report, const char *source)
{
    const bool recognised = report->facts.recognised;
    report->facts.recognised = false;
    end_input(report, read_source(report, source), recognised);
    return context_status(&report->context);
}

int report_read_stream(gpureport *report, const char *name, gpureport_read_fn read, void *user)
{
    const bool recognised = report->facts.recognised;
    const struct source_stream stream = {
        .name = note_input(report, name), .read = read, .user = user};
    report->facts.recognised = false;
    end_input(report, stream.name && read_single(report, &stream), recognised);
    return context_status(&report->context);
}

/* Starts a feeding call, and returns whether to go on. */
static bool begin_input(gpureport *report, const char *function, bool has_arguments)
{
    if (report_enter(report, function, STEP_CONFIGURING, STEP_FEEDING))
        return false;
    if (!has_arguments)
        return !context_fail(&report->context, -EINVAL, "%s() was given NULL", function);
    return !report_start(report) && !report_end_pushed(report);
}

int gpureport_read(gpureport *report, const char *source)
{
    if (begin_input(report, __func__, source))
        (report->runs->inputs_are_runs ? runs_list_source : report_read_input)(report, source);
    return report_leave(report);
}

int gpureport_read_stream(gpureport *report, const char *name, gpureport_read_fn read, void *user)
{
    if (begin_input(report, __func__, name && read))
        (report->runs->inputs_are_runs ? runs_list_stream : report_read_stream)(report, name, read,
                                                                                user);
    return report_leave(report);
}
