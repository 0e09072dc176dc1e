/* The sections that a report knows, built in or from plugins. */
#include <dlfcn.h>

#include "report/report.h"
#include "rules/rules.h"
#include "sections/builtin.h"

struct section *report_find_section(const gpureport *report, struct text name)
{
    for (size_t i = 0; i < report->sections.count; i++)
        if (text_is(name, report->sections.items[i]->definition.name))
            return report->sections.items[i];
    return NULL;
}

int report_section_result(gpureport *report, const struct section *section, int result)
{
    struct context *context = &report->context;
    if (result < 0 && !context_status(context))
        context_fail_errno(context, -result, "the section",
                           arena_printf(&context->arena, "%s failed", section->definition.name));
    return context_status(context);
}

bool report_is_name(const char *name)
{
    return name && is_letter(name[0]) &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

static int add_section(gpureport *report, const struct gpureport_section *given, void *user)
{
    struct context *context = &report->context;
    struct gpureport_section definition;
    if (report_copy_struct(report, "gpureport_section", &definition, sizeof definition, given))
        return context->error;
    if (!report_is_name(definition.name) || !definition.title || !definition.emit)
        return context_fail(context, -EINVAL,
                            "a section needs a name of lower-case letters, digits and '-', "
                            "a title and an emit function");
    if (definition.flags & ~(uint32_t)(GPUREPORT_SECTION_LONG | GPUREPORT_SECTION_TAKES_ARGUMENT |
                                       GPUREPORT_SECTION_ON_REQUEST | GPUREPORT_SECTION_OVER_TIME))
        return context_fail(
            context, -ENOTSUP,
            "the section %s has a flag that libgpureport %s lacks; upgrade the library",
            definition.name, gpureport_version());
    if (report_find_section(report, text_of(definition.name)))
        return context_fail(context, -EINVAL, "there is already a section named %s",
                            definition.name);

    struct section *section = ARENA_NEW(&context->arena, struct section);
    if (section)
        VECTOR_PUSH(&context->arena, &report->sections, section);
    if (!section || context_status(context))
        return context_status(context);
    *section = (struct section){.author = report->author, .definition = definition, .user = user};
    struct section **sections = report->sections.items;
    size_t at = report->sections.count - 1;
    for (; at && sections[at - 1]->definition.order > definition.order; at--)
        sections[at] = sections[at - 1];
    sections[at] = section;
    return 0;
}

int gpureport_add_section(gpureport *report, const struct gpureport_section *section, void *user)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_CONFIGURING) == 0)
        add_section(report, section, user);
    return report_leave(report);
}

static int refuse_plugin(struct context *context, const char *path, const char *why)
{
    const struct text reason = text_of(why);
    if (text_has(reason, "undefined symbol: gpureport_") || text_has(reason, "`GPUREPORT_"))
        return context_fail(context, -ENOTSUP,
                            "the plugin %s needs a newer libgpureport than %s: %s", path,
                            gpureport_version(), why);
    return context_fail(context, -EINVAL, "cannot load the plugin %s: %s", path, why);
}

static int load_plugin(gpureport *report, const char *path)
{
    struct context *context = &report->context;
    if (!path)
        return context_fail(context, -EINVAL, "gpureport_load_plugin() needs a path");
    /* Without a slash dlopen() would search the system's folders. */
    const char *file = strchr(path, '/') ? path : arena_printf(&context->arena, "./%s", path);
    void **library = VECTOR_ADD(&context->arena, &report->plugins);
    if (!library || context_status(context))
        return context_status(context);
    if (!(*library = dlopen(file, RTLD_NOW | RTLD_LOCAL)))
        return refuse_plugin(context, path, dlerror());

    const void *symbol = dlsym(*library, "gpureport_plugin_v1");
    if (!symbol)
        return context_fail(context, -ENOTSUP,
                            "%s does not define gpureport_plugin_v1(): it is no gpureport plugin, "
                            "or one for a newer libgpureport than %s",
                            path, gpureport_version());
    int (*initialise)(gpureport *);
    memcpy(&initialise, &symbol, sizeof initialise);
    /* It may have added some of its sections, so a report without the rest is not to be had. */
    report->call_feeds = true;
    struct author *author = ARENA_NEW(&context->arena, struct author);
    if (!author)
        return context_status(context);
    report->author = author;
    const int result = initialise(report);
    report->author = &report->program;
    if (!context_status(context))
        return result < 0 ? context_fail_errno(context, -result, "cannot start the plugin", path)
                          : 0;
    const int error = context->error;
    const char *why = arena_printf(&context->arena, "%s", context->message);
    context->error = 0;
    return context_fail(context, error, "cannot start the plugin %s: %s", path, why);
}

int gpureport_load_plugin(gpureport *report, const char *path)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_CONFIGURING) == 0)
        load_plugin(report, path);
    return report_leave(report);
}

int report_list_section(gpureport *report, struct text entry, bool named)
{
    struct context *context = &report->context;
    struct text name = entry, argument = {0};
    const bool has_argument = text_split(entry, ":", &name, &argument);
    struct section *section = report_find_section(report, name);
    if (!section)
        return context_fail(context, -EINVAL,
                            "unknown section '%.*s'; see 'gpureport list sections'",
                            TEXT_ARGS(name));
    if (has_argument &&
        (!argument.size || !(section->definition.flags & GPUREPORT_SECTION_TAKES_ARGUMENT)))
        return context_fail(context, -EINVAL, "write the section '%.*s' as '%s'", TEXT_ARGS(entry),
                            section->definition.name);

    const char *key = context_intern(context, entry);
    for (size_t i = 0; i < report->listed.count; i++)
        if (report->listed.items[i].key == key)
            return 0;
    const struct listed_section listed = {
        .section = section,
        .argument = has_argument ? context_intern(context, argument) : NULL,
        .key = key,
        .named = named,
    };
    VECTOR_PUSH(&context->arena, &report->listed, listed);
    return context_status(context);
}

const struct facts *section_facts(const gpureport *report)
{
    return &report->facts;
}

const struct facts *section_older_facts(const gpureport *report)
{
    return report->older ? &report->older->facts : NULL;
}

struct context *section_context(gpureport *report)
{
    return &report->context;
}

bool section_knows_rule(const gpureport *report, const char *rule)
{
    return rules_may_raise(report->rules, rule);
}

bool section_is_named(const gpureport *report, const char *name)
{
    for (size_t i = 0; i < report->listed.count; i++) {
        const struct listed_section *listed = &report->listed.items[i];
        if (listed->named && string_equal(listed->section->definition.name, name))
            return true;
    }
    return false;
}

bool report_is_over_time(const gpureport *report)
{
    for (size_t i = 0; i < report->listed.count; i++) {
        const struct listed_section *listed = &report->listed.items[i];
        if (listed->named && listed->section->definition.flags & GPUREPORT_SECTION_OVER_TIME)
            return true;
    }
    return false;
}
