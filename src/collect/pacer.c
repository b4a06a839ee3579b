#include "src/collect/pacer.h"

#include "os/sync.h"

#define LEAST_NURSERY (4 * MIB)
#define LEAST_ROOM (64 * KIB)
#define LEAST_RETRY_GAP (512 * KIB)
#define GOAL_HALF_LIFE (2.0 * SECOND)
#define LARGE_HEAP (256.0 * MIB)
#define AFFORDABLE_SHARE 0.05
#define WORTH_A_TRIAL (200 * MICROSECOND)

/* In nanoseconds per byte allocated. Below the first, a smaller nursery gains more from the cache
 * than its cycles cost. */
#define CHEAP_MINORS 0.004
#define DEAR_MINORS 0.012

enum { MOST_BACKOFF = 2, LONGEST_TRIAL_GAP = 64, RETRY_DOUBLINGS = 5 };

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static double share_of(size_t part, size_t whole)
{
    return part >= whole ? 1 : (double)part / (double)whole;
}

/* In proportion to what a trace must read, so that its cost per byte allocated is constant. */
static size_t allowance(const struct pacer *pacer, const struct pacer_limits *limits)
{
    double weight =
        2.3 * (double)pacer->scanned + 0.5 * (double)pacer->unscanned + (double)pacer->roots;
    size_t bytes = (size_t)(weight / (double)limits->divisor) + limits->least_allowance;
    return bytes + bytes * min_size(pacer->fruitless_streak, MOST_BACKOFF) * 3 / 4;
}

static size_t goal(const struct pacer *pacer, const struct pacer_limits *limits)
{
    size_t wanted = max_size(pacer->major_live + allowance(pacer, limits), pacer->recent_goal);
    size_t limited = clamp_size(wanted, limits->least_goal, limits->most_goal);
    /* Close to a limit, collecting ever more often would only put off the end. */
    return max_size(limited, pacer->major_live + max_size(pacer->major_live / 16, LEAST_ROOM));
}

static void drop_minors(struct pacer *pacer)
{
    pacer->uses_minors = false;
    pacer->trial_gap = (unsigned)clamp_size(4 * pacer->trial_gap, 4, LONGEST_TRIAL_GAP);
    pacer->majors_until_trial = pacer->trial_gap;
}

static void consider_minors(struct pacer *pacer, const struct cycle_report *report)
{
    if (pacer->majors_until_trial > 0) {
        pacer->majors_until_trial--;
        return;
    }
    /* A minor cycle must scan what survives, and the old objects that lie among new ones. */
    double least_work = share_of(report->live_among_new, report->live_scanned + report->roots);
    if (pacer->uses_minors || pacer->growth > 0.3 || least_work > 0.35 ||
        report->trace_ns < WORTH_A_TRIAL)
        return;
    pacer->uses_minors = true;
    pacer->minors_run = pacer->strikes = 0;
    pacer->nursery = SIZE_MAX;
}

static void observe_major(struct pacer *pacer, const struct pacer_limits *limits,
                          const struct cycle_report *report)
{
    /* Memory that the program has just needed is likely to be needed again, and is resident. */
    double age = (double)(report->program_ns + report->cost_ns);
    double fading = GOAL_HALF_LIFE / (GOAL_HALF_LIFE + age);
    size_t reached = min_size(goal(pacer, limits), pacer->live + report->allocated);
    pacer->recent_goal = (size_t)((double)reached * fading);

    size_t live = report->live_scanned + report->live_unscanned;
    pacer->growth = share_of(excess_over(live, pacer->major_live), pacer->allocated_since_major);
    pacer->major_live = live;
    pacer->scanned = report->live_scanned;
    pacer->unscanned = report->live_unscanned;
    pacer->roots = report->roots;
    pacer->allocated_since_major = 0;
    pacer->major_cost_ns = report->cost_ns;
    pacer->major_trace_ns = report->trace_ns;
    pacer->markers = report->markers;
    pacer->fruitless_streak = report->fruitless ? pacer->fruitless_streak + 1 : 0;
    if (report->fruitless)
        pacer->uses_minors = false;
    else
        consider_minors(pacer, report);
}

static void resize_nursery(struct pacer *pacer, size_t allocated, double cost)
{
    size_t size = min_size(pacer->nursery, allocated);
    if (cost > DEAR_MINORS)
        pacer->nursery = max_size(pacer->nursery, 2 * size);
    else if (cost < CHEAP_MINORS)
        pacer->nursery = max_size(size / 2, LEAST_NURSERY);
}

/* A minor cycle costs its own time, and brings the next major one closer by what it promotes. */
static void observe_minor(struct pacer *pacer, const struct pacer_limits *limits,
                          const struct cycle_report *report)
{
    size_t live = report->live_scanned + report->live_unscanned;
    size_t room = goal(pacer, limits) - pacer->major_live;
    double survival = share_of(excess_over(live, pacer->live), report->allocated);
    double major = ratio((double)pacer->major_cost_ns, (double)room);
    double minor = ratio((double)report->cost_ns, (double)report->allocated) + survival * major;

    /* The first has to protect and scan all the old objects, so only its survival says anything. */
    if (pacer->minors_run++ == 0) {
        if (survival > 0.5)
            drop_minors(pacer);
        return;
    }
    bool could_grow = pacer->nursery < room / 2;
    resize_nursery(pacer, report->allocated, minor);
    if (minor < 0.9 * major) {
        pacer->strikes = 0;
        if (pacer->minors_run > 8)
            pacer->trial_gap = 0;
    } else if (could_grow) {
        pacer->nursery = SIZE_MAX;
    } else if ((pacer->strikes += minor > 1.5 * major ? 2 : 1) >= 2) {
        drop_minors(pacer);
    }
}

void pacer_observe(struct pacer *pacer, const struct pacer_limits *limits,
                   const struct cycle_report *report)
{
    pacer->allocation_rate = ratio((double)report->allocated, (double)report->program_ns);
    pacer->allocated_since_major += report->allocated;
    pacer->skipped_streak = report->skipped ? pacer->skipped_streak + 1 : 0;
    if (report->skipped)
        pacer->uses_minors = false;
    else if (report->schedule == SCHEDULE_MINOR && !report->fruitless)
        observe_minor(pacer, limits, report);
    else
        observe_major(pacer, limits, report);
    pacer->live = report->live_scanned + report->live_unscanned;
}

/* A concurrent cycle costs the program about twice what a full one does, in faults and in huge
 * pages that are split. A program with a modest heap that spends much of its time collecting would
 * feel that more than a pause, so it keeps its full cycles unless it asks. */
static bool wants_concurrency(const struct pacer *pacer, const struct pacer_limits *limits,
                              size_t room)
{
    double growth = ratio(pacer->growth * (double)room, (double)(pacer->major_live + pacer->roots));
    double pause = (double)pacer->major_trace_ns * (1 + growth);
    if (pause <= (double)limits->longest_pause_ns)
        return false;
    bool affordable = pause * pacer->allocation_rate < AFFORDABLE_SHARE * (double)room;
    return affordable || limits->pauses_first || pause > (double)INTOLERABLE_PAUSE ||
           (double)pacer->major_live * (1 + growth) > LARGE_HEAP;
}

/* What the program may allocate during a concurrent trace. If the helpers cannot keep up alone, an
 * early start only dirties more pages, so the program assists instead. */
static size_t headroom(const struct pacer *pacer, size_t room)
{
    double helpers_ns = ratio((double)pacer->major_trace_ns * pacer->markers, pacer->markers - 1.0);
    double needed = 1.5 * helpers_ns * pacer->allocation_rate;
    return needed > 0 && needed < (double)room / 3 ? max_size((size_t)needed, room / 16) : room / 8;
}

/* A prediction can be far out: the first, or one from before the heap changed its shape. */
static uint64_t fallback_budget(const struct pacer_limits *limits)
{
    return max_size(limits->longest_pause_ns, limits->pauses_first ? 0 : INTOLERABLE_PAUSE);
}

static struct plan usual_plan(const struct pacer *pacer, const struct pacer_limits *limits)
{
    struct plan plan = {.schedule = SCHEDULE_FULL, .pause_budget_ns = OS_FOREVER};
    plan.trigger = plan.goal = goal(pacer, limits);
    if (!limits->can_track || limits->forced == SCHEDULE_FULL)
        return plan;

    size_t room = plan.goal - pacer->major_live;
    bool automatic = limits->forced == SCHEDULE_AUTO;
    if (limits->forced == SCHEDULE_CONCURRENT ||
        (automatic && wants_concurrency(pacer, limits, room))) {
        plan.schedule = SCHEDULE_CONCURRENT;
        plan.trigger -= headroom(pacer, room);
        plan.pause_budget_ns = limits->pause_budget_ns;
    } else if (automatic) {
        plan.pause_budget_ns = fallback_budget(limits);
    }

    plan.wants_protection = limits->forced == SCHEDULE_MINOR || (automatic && pacer->uses_minors);
    size_t nursery_room = excess_over(plan.trigger, pacer->live);
    if (plan.wants_protection && nursery_room >= room / 3) {
        plan.schedule = SCHEDULE_MINOR;
        plan.trigger =
            pacer->live + min_size(max_size(pacer->nursery, LEAST_NURSERY), nursery_room);
    }
    return plan;
}

/* What makes a cycle skip usually passes, so the next try comes soon. In case it does not pass, the
 * gap doubles, until it is as large as all that is in use. */
static size_t retry_gap(const struct pacer *pacer)
{
    size_t doublings = min_size(pacer->skipped_streak - 1, RETRY_DOUBLINGS);
    return max_size(pacer->live >> RETRY_DOUBLINGS, LEAST_RETRY_GAP) << doublings;
}

struct plan pacer_plan(const struct pacer *pacer, const struct pacer_limits *limits)
{
    struct plan plan = usual_plan(pacer, limits);
    if (pacer->skipped_streak > 0) {
        size_t delay = excess_over(pacer->live + retry_gap(pacer), plan.trigger);
        plan.trigger += delay;
        plan.goal += delay;
    }
    return plan;
}
