/* The pacer, on simulated programs. The tests are of its behaviour, and leave room for tuning. */
#include "tests/unit/unit.h"

#include "os/sync.h"
#include "src/collect/pacer.h"

#define TRACE_NS_PER_BYTE 0.5
#define CYCLE_NS (50.0 * MICROSECOND)

/* One phase of a program. */
struct program {
    size_t live;     /* it grows to this as it allocates, and shrinks to it at once */
    double survival; /* the share of its garbage that outlasts a minor cycle */
    double written;  /* the share of its live data that it writes to between cycles */
    double rate;     /* bytes allocated per nanosecond */
    bool fruitless;
};

static const struct program young_garbage = {32 * MIB, 0.005, 0.001, 1, false};
static const struct program lasting_garbage = {32 * MIB, 0.8, 0.001, 1, false};
static const struct program writes_everywhere = {32 * MIB, 0.005, 1, 1, false};

struct tally {
    unsigned cycles[SCHEDULE_CONCURRENT + 1];
    size_t allocated;
    size_t peak;
    size_t least_goal, most_goal;
    double cost_ns;
    double longest_full_pause_ns;
};

static struct pacer pacer;
static size_t live, in_use;
static bool after_minor;

static struct pacer_limits limits = {
    .most_goal = SIZE_MAX,
    .least_allowance = 4 * MIB,
    .divisor = 3,
    .longest_pause_ns = 5 * MILLISECOND,
    .pause_budget_ns = MILLISECOND,
    .can_track = true,
};

/* A written byte costs a fault as well as a scan, and a concurrent cycle twice a full one. */
static struct cycle_report simulate_cycle(struct program program, struct plan plan)
{
    size_t allocated = max_size(excess_over(plan.trigger, in_use), 32 * KIB);
    size_t growth = min_size(allocated, excess_over(program.live, live));
    size_t promoted = growth + (size_t)((double)(allocated - growth) * program.survival);
    bool minor = after_minor = plan.schedule == SCHEDULE_MINOR;
    live = min_size(live + growth, program.live);
    in_use = minor ? in_use + promoted : live;
    double work = minor ? (double)promoted + 2 * program.written * (double)live : (double)live;
    double trace_ns = CYCLE_NS + work * TRACE_NS_PER_BYTE;
    return (struct cycle_report){
        .schedule = plan.schedule,
        .allocated = allocated,
        .live_scanned = in_use,
        .live_among_new = min_size(promoted, in_use) / 4,
        .roots = 64 * KIB,
        .program_ns = (uint64_t)((double)allocated / program.rate),
        .cost_ns = (uint64_t)(plan.schedule == SCHEDULE_CONCURRENT ? 2 * trace_ns : trace_ns),
        .trace_ns = (uint64_t)trace_ns,
        .markers = 2,
        .fruitless = program.fruitless,
    };
}

/* What must hold of every plan. */
static void check_plan(struct plan plan)
{
    /* Only a major cycle after a minor one, which freed too little, may be due at once. */
    REQUIRE(in_use < plan.trigger || (after_minor && plan.schedule != SCHEDULE_MINOR));
    REQUIRE(plan.trigger <= plan.goal);
    REQUIRE(limits.can_track || (plan.schedule == SCHEDULE_FULL && !plan.wants_protection));
    REQUIRE(plan.schedule != SCHEDULE_CONCURRENT || plan.pause_budget_ns == limits.pause_budget_ns);
}

static struct tally run(struct program program, size_t mib_to_allocate)
{
    struct tally tally = {.least_goal = SIZE_MAX};
    while (tally.allocated < mib_to_allocate * MIB) {
        struct plan plan = pacer_plan(&pacer, &limits);
        check_plan(plan);
        struct cycle_report report = simulate_cycle(program, plan);
        pacer_observe(&pacer, &limits, &report);
        REQUIRE(plan.schedule != SCHEDULE_MINOR || report.fruitless ||
                pacer_plan(&pacer, &limits).goal <= plan.goal);

        tally.cycles[plan.schedule]++;
        tally.allocated += report.allocated;
        tally.peak = max_size(tally.peak, plan.trigger);
        tally.least_goal = min_size(tally.least_goal, plan.goal);
        tally.most_goal = max_size(tally.most_goal, plan.goal);
        tally.cost_ns += (double)report.cost_ns;
        if (plan.schedule == SCHEDULE_FULL && (double)report.trace_ns > tally.longest_full_pause_ns)
            tally.longest_full_pause_ns = (double)report.trace_ns;
    }
    return tally;
}

/* What a program does once the pacer has had time to learn it. */
static struct tally settle(struct program program)
{
    size_t mib = 200 * (program.live / MIB + 4);
    run(program, mib);
    return run(program, mib);
}

static void start_again(void)
{
    pacer = (struct pacer){0};
    live = in_use = 0;
}

static double minor_share(struct tally tally)
{
    double minors = tally.cycles[SCHEDULE_MINOR];
    return minors / (minors + tally.cycles[SCHEDULE_FULL] + tally.cycles[SCHEDULE_CONCURRENT]);
}

static double cost_per_byte(struct tally tally)
{
    return tally.cost_ns / (double)tally.allocated;
}

static double cost_against_full_cycles(struct program program)
{
    double chosen = cost_per_byte(settle(program));
    start_again();
    limits.forced = SCHEDULE_FULL;
    return chosen / cost_per_byte(settle(program));
}

static struct program with_live(struct program program, size_t bytes)
{
    program.live = bytes;
    return program;
}

/* From 1 MiB to 16 GiB. */
START_TEST(the_goal_settles_in_proportion_to_the_live_data)
{
    size_t bytes = MIB << 2 * _i;
    struct tally tally = settle(with_live(lasting_garbage, bytes));
    ck_assert_uint_le(tally.most_goal - tally.least_goal, tally.most_goal / 10);
    ck_assert_uint_ge(tally.least_goal, bytes + bytes / 4);
    ck_assert_uint_le(tally.peak, 3 * bytes + 4 * limits.least_allowance);
}

START_TEST(a_growing_heap_takes_few_cycles)
{
    limits.can_track = false;
    ck_assert_uint_lt(run(with_live(young_garbage, SIZE_MAX), 16384).cycles[SCHEDULE_FULL], 40);
}

START_TEST(a_higher_divisor_trades_time_for_memory)
{
    struct tally usual = settle(lasting_garbage);
    start_again();
    limits.divisor *= 4;
    struct tally frugal = settle(lasting_garbage);
    ck_assert_uint_lt(frugal.peak, usual.peak);
    ck_assert_double_gt(cost_per_byte(frugal), cost_per_byte(usual));
}

START_TEST(the_goal_keeps_within_its_bounds)
{
    limits.least_goal = 100 * MIB;
    limits.most_goal = 240 * MIB;
    ck_assert_uint_ge(run(with_live(young_garbage, MIB), 1000).least_goal, limits.least_goal);
    ck_assert_uint_le(run(with_live(lasting_garbage, 200 * MIB), 5000).peak, limits.most_goal);
}

START_TEST(past_the_limit_it_does_not_thrash)
{
    limits.most_goal = 24 * MIB;
    ck_assert_uint_ge(settle(lasting_garbage).least_goal, lasting_garbage.live / 100 * 102);
}

START_TEST(the_goal_comes_down_after_a_spike)
{
    size_t usual = settle(lasting_garbage).peak;
    run(with_live(lasting_garbage, 1024 * MIB), 4096);
    run(lasting_garbage, 60000); /* about a minute */
    ck_assert_uint_le(run(lasting_garbage, 1000).peak, usual + usual / 10);
}

START_TEST(fruitless_cycles_back_off_within_reason)
{
    struct program frees_properly = lasting_garbage;
    frees_properly.fruitless = true;
    size_t usual = settle(lasting_garbage).most_goal;
    struct tally tally = settle(frees_properly);
    ck_assert(tally.least_goal > usual && tally.most_goal < 4 * usual);
    ck_assert_uint_eq(tally.cycles[SCHEDULE_MINOR], 0);
}

static struct plan skip_a_cycle(struct plan plan)
{
    in_use = plan.trigger;
    after_minor = false;
    struct cycle_report report = {plan.schedule, .live_scanned = in_use, .skipped = true};
    pacer_observe(&pacer, &limits, &report);
    plan = pacer_plan(&pacer, &limits);
    check_plan(plan);
    return plan;
}

START_TEST(a_few_skipped_cycles_cost_little_memory)
{
    size_t usual = settle(lasting_garbage).most_goal;
    struct plan plan = pacer_plan(&pacer, &limits);
    for (int skipped = 0; skipped < 3; skipped++)
        plan = skip_a_cycle(plan);
    ck_assert_uint_le(plan.goal, usual + usual / 3);
    ck_assert_uint_le(run(lasting_garbage, 1000).most_goal, usual + usual / 3);
}

START_TEST(endless_skipped_cycles_become_rare)
{
    settle(_i ? young_garbage : lasting_garbage);
    struct plan plan = pacer_plan(&pacer, &limits);
    for (int skipped = 0; skipped < 15; skipped++)
        plan = skip_a_cycle(plan);
    ck_assert_uint_ge(plan.trigger, 200 * lasting_garbage.live);
}

START_TEST(minor_cycles_are_adopted_when_objects_die_young)
{
    ck_assert_double_lt(cost_against_full_cycles(young_garbage), 0.3);
}

START_TEST(trying_minor_cycles_costs_little_when_they_do_not_pay)
{
    limits.longest_pause_ns = OS_FOREVER;
    ck_assert_double_lt(cost_against_full_cycles(_i ? writes_everywhere : lasting_garbage), 1.05);
}

START_TEST(minor_cycles_follow_the_phases)
{
    for (int round = 0; round < 4; round++) {
        struct program hostile = round % 2 ? writes_everywhere : lasting_garbage;
        ck_assert_double_gt(minor_share(settle(young_garbage)), 0.8);
        ck_assert_double_lt(minor_share(run(hostile, 1000)), 0.5);
        ck_assert_double_lt(minor_share(settle(hostile)), 0.1);
    }
}

START_TEST(a_small_heap_keeps_to_one_pause)
{
    ck_assert_uint_eq(run(with_live(lasting_garbage, MIB), 1000).cycles[SCHEDULE_CONCURRENT], 0);
}

START_TEST(a_large_heap_is_never_traced_in_one_pause)
{
    struct program large = with_live(_i ? young_garbage : lasting_garbage, 2048 * MIB);
    double whole_trace_ns = (double)large.live * TRACE_NS_PER_BYTE;
    ck_assert_double_lt(run(large, 4096).longest_full_pause_ns, whole_trace_ns / 8);
    ck_assert_uint_eq(settle(large).cycles[SCHEDULE_FULL], 0);
    ck_assert_uint_eq(settle(with_live(large, MIB)).cycles[SCHEDULE_CONCURRENT], 0);
}

/* The heap grows through every size, and a prediction may be a little out. */
START_TEST(pauses_stay_short_when_asked_for_or_when_that_is_cheap)
{
    struct program program = with_live(lasting_garbage, 100 * MIB);
    limits.pauses_first = _i;
    program.rate = _i ? 1 : 0.001;
    ck_assert_double_le(run(program, 10000).longest_full_pause_ns,
                        1.25 * (double)limits.longest_pause_ns);
}

START_TEST(a_forced_schedule_is_used)
{
    limits.forced = _i;
    struct tally tally = settle(_i == SCHEDULE_MINOR ? writes_everywhere : young_garbage);
    ck_assert_uint_gt(tally.cycles[_i], 0);
    ck_assert(_i == SCHEDULE_MINOR ? minor_share(tally) > 0.5 : minor_share(tally) == 0);
}

/* The checks are those that `run` makes of every plan. */
START_TEST(any_series_of_phases_gets_sound_plans)
{
    for (int phase = 0; phase < 2000; phase++) {
        struct program program = {KIB << random_below(22), (double)random_below(101) / 100,
                                  (double)random_below(101) / 100,
                                  0.001 * (double)(1 + random_below(4000)), random_below(10) == 0};
        limits.can_track = random_below(5) != 0;
        limits.forced = random_below(SCHEDULE_CONCURRENT + 1);
        run(program, 1 + random_below(1000));
    }
}

void add_pacer_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_goal_settles_in_proportion_to_the_live_data, 0, 8);
    tcase_add_test(tests, a_growing_heap_takes_few_cycles);
    tcase_add_test(tests, a_higher_divisor_trades_time_for_memory);
    tcase_add_test(tests, the_goal_keeps_within_its_bounds);
    tcase_add_test(tests, past_the_limit_it_does_not_thrash);
    tcase_add_test(tests, the_goal_comes_down_after_a_spike);
    tcase_add_test(tests, fruitless_cycles_back_off_within_reason);
    tcase_add_test(tests, a_few_skipped_cycles_cost_little_memory);
    tcase_add_loop_test(tests, endless_skipped_cycles_become_rare, 0, 2);
    tcase_add_test(tests, minor_cycles_are_adopted_when_objects_die_young);
    tcase_add_loop_test(tests, trying_minor_cycles_costs_little_when_they_do_not_pay, 0, 2);
    tcase_add_test(tests, minor_cycles_follow_the_phases);
    tcase_add_test(tests, a_small_heap_keeps_to_one_pause);
    tcase_add_loop_test(tests, a_large_heap_is_never_traced_in_one_pause, 0, 2);
    tcase_add_loop_test(tests, pauses_stay_short_when_asked_for_or_when_that_is_cheap, 0, 2);
    tcase_add_loop_test(tests, a_forced_schedule_is_used, SCHEDULE_FULL, SCHEDULE_CONCURRENT + 1);
    tcase_add_test(tests, any_series_of_phases_gets_sound_plans);
}
