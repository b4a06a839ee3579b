/* Sweeping spans whose marks were set by hand. */
#include "tests/unit/heap_support.h"

#include "src/heap/sweep.h"

static uint8_t other_colour(void)
{
    return heap.black ^ STATE_EVEN ^ STATE_ODD;
}

static uint8_t state_after_sweep(uint8_t state, bool spared, enum mercy mercy)
{
    if (state == heap.black && mercy != SPARE_EVERYTHING)
        return state;
    return spared || state == STATE_KEPT ? STATE_YOUNG : STATE_FREE;
}

static void check_sweep(unsigned kind, unsigned size_class, enum mercy mercy)
{
    const uint8_t choices[] = {STATE_YOUNG, STATE_KEPT, heap.black, other_colour()};
    bool spared = mercy == SPARE_EVERYTHING || (mercy == SPARE_MALLOC && kind == KIND_MALLOC);
    size_t span = full_span(kind, size_class), slots = span_slots(span);
    size_t bytes = heap.spans[span].slot_bytes, white = 0, lasting = 0;
    uint8_t before[MOST_SLOTS], *states = span_states(span);
    for (size_t slot = 0; slot < slots; slot++) {
        before[slot] = states[slot] = slot == 0 ? heap.black : choices[random_below(4)];
        white += (before[slot] & heap_white()) != 0;
    }
    sweep_begin(false);
    REQUIRE(sweep_forecast(kind) == white * bytes && sweep_forecast(KIND_POINTER_FREE) == 0);
    sweep_show_mercy(mercy);
    uint8_t foretold = sweep_lasting_states(span);
    sweep_finish();
    for (size_t slot = 0; slot < slots; slot++) {
        REQUIRE(states[slot] == state_after_sweep(before[slot], spared, mercy));
        REQUIRE((states[slot] != STATE_FREE) == ((before[slot] & foretold) != 0));
        lasting += states[slot] != STATE_FREE;
    }
    REQUIRE(sweep_survivors(true) == lasting * bytes && heap_check() == NULL);

    heap.black = other_colour();
    sweep_begin(false);
    sweep_finish();
    REQUIRE(block_is_free(span) && heap_used_bytes() == 0);
}

START_TEST(each_state_meets_its_fate)
{
    for (unsigned size_class = 1; size_class < CLASS_COUNT; size_class++) {
        check_sweep(KIND_NORMAL, size_class, _i);
        check_sweep(KIND_MALLOC, size_class, _i);
    }
}

START_TEST(a_minor_sweep_passes_over_old_spans)
{
    size_t old = full_span(KIND_NORMAL, 1);
    memset(span_states(old), heap.black, span_slots(old));
    sweep_begin(false);
    sweep_finish();
    size_t young = full_span(KIND_NORMAL, 1);
    sweep_begin(true);
    ck_assert(!sweep_span_early(old) && sweep_span_early(young));
    ck_assert(!block_is_free(old) && block_is_free(young));
}

START_TEST(it_goes_in_steps_and_supply_waits_for_it)
{
    size_t spans[4];
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        spans[i] = full_span(KIND_NORMAL, 1);
    sweep_begin(false);
    sweep_some(1);
    ck_assert(block_is_free(spans[0]) && !block_is_free(spans[1]) && sweep_is_pending());
    ck_assert_uint_eq(full_span(KIND_NORMAL, 2), spans[0]);
    sweep_finish();
    ck_assert(!block_is_free(spans[0]) && block_is_free(spans[3]) && !sweep_is_pending());
}

START_TEST(dead_objects_are_touched_only_to_poison_them)
{
    size_t span = full_span(KIND_NORMAL, 1);
    const char *objects = memset((void *)block_address(span), 7, BLOCK_BYTES);
    span_states(span)[0] = heap.black;
    if (_i)
        sweep_start_poisoning();
    sweep_begin(false);
    sweep_finish();
    ck_assert(objects[GRANULE - 1] == 7 && (objects[GRANULE] != 7) == _i);
}

void add_sweep_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_collector, check_heap);
    tcase_add_loop_test(tests, each_state_meets_its_fate, SPARE_NOTHING, SPARE_EVERYTHING + 1);
    tcase_add_test(tests, a_minor_sweep_passes_over_old_spans);
    tcase_add_test(tests, it_goes_in_steps_and_supply_waits_for_it);
    tcase_add_loop_test(tests, dead_objects_are_touched_only_to_poison_them, false, true + 1);
}
