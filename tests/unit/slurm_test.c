/* Slurm's states and GRES lists, and the jobs that other sections take GPU owners from. */
#include "facts/slurm.h"
#include "jobs.h"
#include "sections/builtin.h"
#include "unit.h"

static void states_read_in_every_spelling(void **state)
{
    (void)state;
    static const struct {
        const char *text, *written;
        enum slurm_status status;
    } cases[] = {
        {"MIXED+DRAIN", "MIXED+DRAIN", SLURM_OFFLINE},
        {"idle+reserved+maintenance", "IDLE+MAINTENANCE+RESERVED", SLURM_OFFLINE},
        {"IDLE*+CLOUD", "IDLE+CLOUD+NOT_RESPONDING", SLURM_OFFLINE},
        {"IDLE+MAINT", "IDLE+MAINTENANCE", SLURM_OFFLINE},
        {"IDLE+SOMETHING_NEW", "IDLE", SLURM_IDLE},
        {"idle~", "IDLE+POWERED_DOWN", SLURM_IDLE},
        {"plnd", "IDLE+PLANNED", SLURM_IDLE},
        {"boot", "IDLE+REBOOT_REQUESTED", SLURM_IDLE},
        {"reboot^", "IDLE+REBOOT_REQUESTED+REBOOT_ISSUED", SLURM_OFFLINE},
        {"alloc+", "ALLOCATED+COMPLETING", SLURM_RUNNING},
        {"comp", "IDLE+COMPLETING", SLURM_RUNNING},
        {"drng@", "ALLOCATED+DRAIN+REBOOT_REQUESTED", SLURM_OFFLINE},
        {"block", "IDLE+BLOCKED", SLURM_RESERVED},
        {"futr", "FUTURE", SLURM_OFFLINE},
    };
    struct arena arena = {0};
    struct slurm_state parsed;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer written = {.arena = &arena};
        assert_true(slurm_state_parse(text_of(cases[i].text), &parsed));
        slurm_state_write(&written, parsed);
        assert_string_equal(buffer_string(&written), cases[i].written);
        assert_int_equal(slurm_state_status(parsed, false), cases[i].status);
    }
    assert_false(slurm_state_parse(TEXT(""), &parsed));
    assert_false(slurm_state_parse(TEXT("idler"), &parsed));
    arena_free(&arena);
}

static void write_indexes(struct buffer *out, const gres_index_vector *indexes)
{
    for (size_t i = 0; i < indexes->count; i++)
        buffer_printf(out, " %d", (int)indexes->items[i]);
}

static void gres_lists_split_outside_parentheses(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"(null)", ""},
        {"gpu", "[ 1 ?]"},
        {"gpu:a100", "[a100 1 ?]"},
        {"gpu:3090:3(S:0,1),tmp:844G,gpumem:4", "[3090 3 ?]"},
        {"gpu:(null):3(IDX:0,2-3),gpu:1g.10gb:0(IDX:N/A)", "[ 3 0 2 3][1g.10gb 0]"},
        {"gpu:no_consume:2", "[ 2 ?]"},
        {"shard:t4:1K(-/4,0/4,1/4)", "[t4 1024 2]"},
        {"gpu:2(IDX:0-99999999999)", "[ 2 ?]"},
        {"gpu:a100:2(S:0", "invalid"},
        {"gpu:a100:", "invalid"},
        {"gpu:a100:-2", "invalid"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {.arena = &arena};
        struct text list = text_of(cases[i][0]);
        struct gres entry;
        enum gres_result result = GRES_END;
        while ((result = gres_next(&list, &entry)) == GRES_FOUND) {
            gres_index_vector indexes = {0};
            buffer_printf(&out, "[%.*s %d%s", TEXT_ARGS(entry.type), (int)entry.count,
                          gres_indexes(&arena, &entry, &indexes) ? "" : " ?");
            write_indexes(&out, &indexes);
            buffer_add_byte(&out, ']');
        }
        assert_string_equal(result == GRES_END ? buffer_string(&out) : "invalid", cases[i][1]);
    }
    arena_free(&arena);
}

static void tres_counts_each_gpu_once(void **state)
{
    (void)state;
    assert_true(tres_gpus(TEXT("cpu=4,gres/gpu:a100=3,gres/gpu=7")).value == 7);
    assert_true(tres_gpus(TEXT("gres/gpu:a100=3,gres/gpu:v100=1")).value == 4);
    assert_false(tres_gpus(TEXT("cpu=4,gres/gpumem=80G,gres/gpuutil=90")).known);
}

static gpureport *read_fixtures(const char *first, const char *second)
{
    gpureport *report = gpureport_new();
    assert_int_equal(gpureport_read(report, first), 0);
    assert_int_equal(second ? gpureport_read(report, second) : 0, 0);
    assert_int_equal(gpureport_build(report), 0);
    return report;
}

static void assert_grants(gpureport *report, const char *id, const char *wanted)
{
    const struct slurm_job *job = slurm_find_job(section_facts(report)->slurm, text_of(id));
    struct buffer out = {.arena = &section_context(report)->arena};
    assert_non_null(job);
    assert_true(job->running && job->detailed && job->start_s.known);
    buffer_printf(&out, "%s %s/%s/%s", job->id, job->name, job->user, job->partition);
    for (size_t i = 0; i < job->grants.count; i++) {
        const struct slurm_grant *grant = &job->grants.items[i];
        for (size_t k = 0; k < grant->nodes.count; k++) {
            buffer_printf(&out, ", %s %s %s", grant->nodes.items[k],
                          grant->shared ? "shares" : "holds", grant->type ? grant->type : "GPU");
            write_indexes(&out, &grant->indexes);
        }
    }
    assert_string_equal(buffer_string(&out), wanted);
}

#define OLD "fixtures/cluster/slurm-22.05/"
#define NEW "fixtures/cluster/slurm-25.05/"

static void jobs_hold_the_same_gpus_in_every_form(void **state)
{
    (void)state;
    static const char *const inputs[][2] = {
        {OLD "job-d.txt", OLD "squeue.txt"}, {OLD "job-do.txt", OLD "squeue-O.txt"},
        {OLD "squeue.json", NULL},           {NEW "job-d.txt", NULL},
        {NEW "squeue.json", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        gpureport *report = read_fixtures(inputs[i][0], inputs[i][1]);
        const struct slurm *slurm = section_facts(report)->slurm;
        size_t running = 0;
        for (size_t k = 0; k < slurm->jobs.count; k++)
            running += slurm->jobs.items[k]->running;
        assert_int_equal(running, 15);
        assert_grants(report, "5", "5 three/root/gpu, ga102 holds A40 2 3");
        assert_grants(report, "11",
                      "11 llm train/root/gpu, gh100 holds H100 0 1 2 3 4 5 6 7, "
                      "gh101 holds H100 0 1 2 3 4 5 6 7");
        assert_grants(report, "12", "12 shard/root/desktop, gs100 shares T4 0");
        assert_grants(report, "13", "13 untyped/root/gpu, gu100 holds GPU 0");
        assert_grants(report, "16", "15_1 sweep/root/comp");
        assert_false(slurm_find_job(slurm, TEXT("17"))->running);
        assert_int_equal(section_facts(report)->nodes.count, 0);
        gpureport_free(report);
    }
}

static gpureport *build_sections(const char *sections)
{
    gpureport *report = gpureport_new();
    assert_int_equal(gpureport_set(report, "sections", sections), 0);
    assert_int_equal(gpureport_read(report, NEW "node-d.txt"), 0);
    assert_int_equal(gpureport_read(report, NEW "job-d.txt"), 0);
    assert_int_equal(gpureport_build(report), 0);
    return report;
}

static void gpus_that_the_cluster_did_not_need_are_there_when_asked_for(void **state)
{
    (void)state;
    gpureport *eager = build_sections("inventory"), *by_table = build_sections("cluster"),
              *by_page = build_sections("cluster");
    const ptrdiff_t gpus = gpureport_fact_count(eager, "gpus");
    struct digest page = {0}, page_after_table = {0};

    assert_true(gpus > 0 && section_facts(by_table)->gpus_are_deferred);
    assert_int_equal(gpureport_fact_count(by_table, "gpus"), gpus);
    assert_int_equal(gpureport_fact_count(by_table, "owners"),
                     gpureport_fact_count(eager, "owners"));
    assert_int_equal(gpureport_render(by_table, "html", digest_write, &page_after_table), 0);
    assert_int_equal(gpureport_render(by_page, "html", digest_write, &page), 0);
    assert_memory_equal(&page, &page_after_table, sizeof page);
    gpureport_free(eager);
    gpureport_free(by_table);
    gpureport_free(by_page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(states_read_in_every_spelling),
        cmocka_unit_test(gres_lists_split_outside_parentheses),
        cmocka_unit_test(tres_counts_each_gpu_once),
        cmocka_unit_test(jobs_hold_the_same_gpus_in_every_form),
        cmocka_unit_test(gpus_that_the_cluster_did_not_need_are_there_when_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
