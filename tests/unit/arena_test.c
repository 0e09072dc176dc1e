/* Memory that grows, is given back and is used again. */
#include "unit.h"

#include "base/vector.h"

static void memory_keeps_its_content_through_every_size(void **state)
{
    (void)state;
    struct arena arena = {0};
    unsigned char *bytes = NULL;
    for (size_t size = 1; size < 3000; size++) {
        assert_non_null(bytes = arena_resize(&arena, bytes, size));
        bytes[size - 1] = (unsigned char)size;
        assert_non_null(arena_copy(&arena, "between", size % 8));
    }
    assert_non_null(bytes = arena_resize(&arena, bytes, 500));
    for (size_t size = 1; size <= 500; size++)
        assert_int_equal(bytes[size - 1], (unsigned char)size);
    arena_free(&arena);
}

static void what_is_given_back_is_zeroed_for_its_next_owner(void **state)
{
    (void)state;
    static const char zeros[100];
    struct arena arena = {0};
    char *first = arena_alloc(&arena, sizeof zeros);
    assert_non_null(first);
    memset(first, 'x', sizeof zeros);
    arena_recycle(&arena, first, sizeof zeros);
    assert_memory_equal(arena_alloc(&arena, sizeof zeros), zeros, sizeof zeros);
    arena_free(&arena);
}

static void objects_stay_aligned_and_apart_in_huge_pages(void **state)
{
    (void)state;
    struct arena arena = {0};
    VECTOR(size_t *) objects = {0};
    string_vector strings = {0};
    for (size_t i = 0; i < 100000; i++) {
        size_t *object = arena_array(&arena, 1 + i % 20, sizeof *object);
        assert_true(object && (uintptr_t)object % sizeof(double) == 0);
        object[i % 20] = i;
        if (i % 1000 == 0)
            arena_prepare(&arena);
        VECTOR_PUSH(&arena, &objects, object);
        VECTOR_PUSH(&arena, &strings, arena_copy(&arena, "0123456789", i % 11));
    }
    assert_false(arena.failed);
    for (size_t i = 0; i < objects.count; i++) {
        assert_int_equal(objects.items[i][i % 20], i);
        assert_int_equal(strlen(strings.items[i]), i % 11);
    }
    arena_free(&arena);
}

static void an_adopted_arenas_memory_and_failure_last(void **state)
{
    (void)state;
    struct arena arena = {0}, other = {0};
    string_vector strings = {0};
    assert_non_null(arena_copy(&arena, "own", 3));
    for (size_t i = 0; i < 400000; i++)
        VECTOR_PUSH(&other, &strings, arena_string(&other, "of the other"));
    arena_fail(&other);
    arena_adopt(&arena, &other);
    assert_true(arena.failed && !other.failed && !other.blocks && !other.huge_chunks);
    for (size_t i = 0; i < 400000; i++) {
        const char *string = strings.items[i];
        VECTOR_PUSH(&arena, &strings, string);
    }
    for (size_t i = 0; i < strings.count; i++)
        assert_string_equal(strings.items[i], "of the other");
    arena_free(&arena);
}

static void a_stand_in_may_grow_and_give_back_the_others_memory(void **state)
{
    (void)state;
    for (size_t size = 10; size <= 10000; size *= 10) {
        struct arena arena = {0}, stand_in = {.is_stand_in = true};
        char *given_back = arena_resize(&arena, NULL, size),
             *grown = arena_resize(&arena, NULL, size);
        assert_true(given_back && grown);
        memset(grown, 'x', size);
        const struct arena_block *const newest = arena.blocks;

        arena_release(&stand_in, given_back);
        assert_non_null(grown = arena_resize(&stand_in, grown, 100 * size));
        assert_ptr_equal(arena.blocks, newest);
        arena_adopt(&arena, &stand_in);
        assert_true(grown[0] == 'x' && grown[size - 1] == 'x');
        arena_release(&arena, grown);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_keeps_its_content_through_every_size),
        cmocka_unit_test(what_is_given_back_is_zeroed_for_its_next_owner),
        cmocka_unit_test(objects_stay_aligned_and_apart_in_huge_pages),
        cmocka_unit_test(an_adopted_arenas_memory_and_failure_last),
        cmocka_unit_test(a_stand_in_may_grow_and_give_back_the_others_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
