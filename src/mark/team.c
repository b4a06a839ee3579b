#include "src/mark/team.h"

#include "os/process.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/phases.h"
#include "src/base/settings.h"
#include "src/base/store.h"
#include "src/mark/pool.h"
#include "src/mark/rescan.h"
#include "src/thread/heap_lock.h"

#include <errno.h>

#define HELPER_SPIN (150 * MICROSECOND)
#define LEAD_SPIN (100 * MICROSECOND)
#define CHORE_INTERVAL (500 * MILLISECOND)
#define WORTH_JUDGING MILLISECOND

enum {
    MOST_MARKERS = 16,
    IDLE_INTERVALS = 4,      /* before a helper exits */
    EFFORT_PER_TURN = 16384, /* between looks at the clock and at the others */
    WORTH_WAKING = 4 * EFFORT_PER_TURN,
    MOST_TAKEN = 1024,
    LONGEST_TRIAL_GAP = 256,
};

struct helper {
    struct marker marker;
    struct helper *next;
    uint32_t id;
};

/* Shared without the heap lock. */
static struct {
    _Alignas(CACHE_LINE) volatile unsigned hands; /* markers that would take tasks */
    _Alignas(CACHE_LINE) volatile unsigned calls;
    volatile unsigned sleepers;
    _Alignas(CACHE_LINE) AO_t work;
    AO_t busy_ns;
} shared;

static struct {
    struct marker *lead;
    struct helper *helpers;
    unsigned helper_count; /* those still starting too */
    unsigned marker_limit; /* 0 until the system has been asked */
    unsigned helping;      /* in this trace */
    bool kept_apart;       /* in this trace */
    unsigned overflows;
    bool (*chores)(void);
} team;

/* Helpers can lose time: to a long list, or to a machine that is busy already. So the team measures
 * both ways, uses the faster, and tries the other again at growing intervals. */
static struct {
    double speed[2]; /* work per nanosecond, without helpers and with them; 0 if unknown */
    unsigned gap;
    unsigned until_trial;
} record = {.gap = 16, .until_trial = 16};

bool team_start(void)
{
    pool_start();
    team.lead = store_allocate(sizeof *team.lead);
    if (team.lead != NULL)
        marker_create(team.lead);
    return team.lead != NULL;
}

struct marker *team_lead(void)
{
    return team.lead;
}

void team_set_chores(bool (*chores)(void))
{
    team.chores = chores;
}

static void call_helpers(void)
{
    AO_int_fetch_and_add1_full(&shared.calls);
    if (AO_int_load_acquire(&shared.sleepers) == 0)
        return;
    os_wake_all(&shared.calls);
}

static void keep_helpers_apart(void)
{
    if (team.kept_apart)
        return;
    team.kept_apart = true;
    for (const struct helper *helper = team.helpers; helper != NULL; helper = helper->next)
        os_thread_keep_apart(helper->id);
}

static bool is_worth_sharing(const struct marker *marker)
{
    return marker->depth >= 8 || (marker->depth >= 2 && !task_is_piece(marker->stack[0]));
}

static void share(struct marker *marker)
{
    if (pool_busy_count() >= AO_int_load(&shared.hands) || AO_load(&shared.work) < WORTH_WAKING)
        return;
    if (!pool_has_tasks()) {
        if (!is_worth_sharing(marker))
            return;
        marker_give(marker, marker->depth / 2);
    }
    if (marker == team.lead)
        keep_helpers_apart();
    call_helpers();
}

static void work(struct marker *marker, size_t effort)
{
    (host.managed != NULL ? host.managed->work : marker_work)(marker, effort);
}

/* Works through a busy marker's stack, until the deadline or a halt. */
static void work_shift(struct marker *marker, uint64_t deadline)
{
    uint64_t start = os_now(), now = start;
    do {
        work(marker, EFFORT_PER_TURN);
        uint64_t before = now;
        now = os_now();
        AO_fetch_and_add(&shared.busy_ns, now - before);
        AO_fetch_and_add(&shared.work, marker->work);
        marker->work = 0;
        share(marker);
    } while (marker->depth > 0 && now < deadline && (marker == team.lead || pool_is_open()));
    marker_give(marker, marker->depth);
    phase_end(PHASE_MARK, start);
    pool_rest();
}

static bool take_tasks(struct marker *marker)
{
    marker->depth = pool_take(marker->stack, MOST_TAKEN, marker != team.lead);
    return marker->depth > 0;
}

static void wait_a_turn(uint64_t since, uint64_t now)
{
    if (now - since < LEAD_SPIN)
        os_relax();
    else
        os_yield();
}

static bool lead_until(uint64_t deadline)
{
    struct marker *lead = team.lead;
    if (lead->depth > 0) {
        pool_get_busy();
        work_shift(lead, deadline);
    }
    for (uint64_t now = os_now(), idle_since = now; !pool_is_finished(); now = os_now()) {
        if (now >= deadline)
            return false;
        if (take_tasks(lead)) {
            work_shift(lead, deadline);
            idle_since = os_now();
        } else {
            wait_a_turn(idle_since, now);
        }
    }
    return true;
}

/* Dropped tasks leave marked objects unscanned. Each pass marks more, so this ends. */
static void recover_from_overflow(void)
{
    while (pool_take_overflow()) {
        team.overflows++;
        team_halt();
        (host.managed != NULL ? host.managed->rescan_everything : rescan_everything)(team.lead);
        lead_until(OS_FOREVER);
    }
}

bool team_work_until(uint64_t deadline)
{
    AO_int_store(&shared.hands, team.helping + 1);
    pool_set_open(team.helping > 0);
    bool finished = lead_until(deadline);
    AO_int_store(&shared.hands, team.helping);
    if (finished) {
        recover_from_overflow();
    } else if (team.helping > 0 && pool_has_tasks()) {
        keep_helpers_apart();
        call_helpers();
    }
    return finished;
}

void team_work_alone(void)
{
    /* A helper could take what overflows, and still be at it when the pool looks empty. */
    if (pool_is_open())
        team_halt();
    work(team.lead, SIZE_MAX);
    if (!pool_is_empty())
        team_work_until(OS_FOREVER);
}

void team_scan_together(struct range range)
{
    unsigned overflows = team.overflows;
    marker_push_range(team.lead, range);
    team_work_until(OS_FOREVER);
    /* Recovery makes up only for tasks in the heap. */
    if (team.overflows != overflows)
        marker_scan_now(team.lead, range, false);
}

void team_halt(void)
{
    pool_set_open(false);
    for (uint64_t since = os_now(); pool_busy_count() > 0;)
        wait_a_turn(since, os_now());
}

void team_abandon(void)
{
    team_halt();
    team.lead->depth = 0;
    pool_clear();
}

static bool helpers_pay(void)
{
    return record.speed[false] == 0 || record.speed[true] == 0 ||
           record.speed[true] > 1.1 * record.speed[false];
}

void team_begin_trace(bool is_judged)
{
    bool wanted = !is_judged || helpers_pay() != (record.until_trial == 0);
    team.helping = wanted && team.marker_limit > 1 ? (unsigned)GC_parallel : 0;
    team.kept_apart = false;
    AO_store(&shared.work, 0);
    AO_store(&shared.busy_ns, 0);
}

struct effort team_effort(void)
{
    return (struct effort){AO_load(&shared.work), AO_load(&shared.busy_ns), team.helping + 1};
}

void team_end_trace(uint64_t wall_ns)
{
    pool_set_open(false);
    if (wall_ns < WORTH_JUDGING)
        return;
    bool paid = helpers_pay();
    record.speed[team.helping > 0] = (double)AO_load(&shared.work) / (double)wall_ns;
    if (record.until_trial > 0 && helpers_pay() == paid) {
        record.until_trial--;
        return;
    }
    record.gap = helpers_pay() == paid ? (unsigned)min_size(4 * record.gap, LONGEST_TRIAL_GAP) : 2;
    record.until_trial = record.gap;
}

static bool help_while_there_is_work(struct marker *marker)
{
    bool helped = false;
    for (uint64_t since = os_now(); pool_is_open();) {
        if (take_tasks(marker)) {
            work_shift(marker, OS_FOREVER);
            helped = true;
            since = os_now();
        } else if (os_now() - since > HELPER_SPIN) {
            break;
        } else {
            os_relax();
        }
    }
    return helped;
}

static void count_helpers(void)
{
    unsigned count = 0;
    for (const struct helper *helper = team.helpers; helper != NULL; helper = helper->next)
        count++;
    GC_parallel = team.marker_limit > 1 ? (int)count : 0;
}

static struct helper *join_team(void)
{
    heap_lock();
    struct helper *self = thread_enrol(ROLE_HELPER) != NULL ? store_allocate(sizeof *self) : NULL;
    if (self != NULL) {
        marker_create(&self->marker);
        self->id = current.thread->os.id;
        self->next = team.helpers;
        team.helpers = self;
        count_helpers();
    } else {
        team.helper_count--;
    }
    heap_unlock();
    return self;
}

static void leave_team(struct helper *self)
{
    struct helper **link = &team.helpers;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    store_free(self, sizeof *self);
    count_helpers();
    /* The next helpers will ask the system afresh. */
    if (--team.helper_count == 0)
        team.marker_limit = 0;
}

/* Returns false when the helper has left the team. */
static bool do_chores(struct helper *self, bool bored)
{
    if (!heap_try_lock())
        return true;
    bool needed = team.chores() || !bored || pool_has_tasks();
    if (!needed)
        leave_team(self);
    heap_unlock();
    return needed;
}

static void serve(struct helper *self)
{
    uint64_t last_helped = os_now(), last_chores = last_helped;
    for (;;) {
        unsigned calls = AO_int_load_acquire(&shared.calls);
        if (help_while_there_is_work(&self->marker))
            last_helped = os_now();
        uint64_t now = os_now();
        if (now - last_chores >= CHORE_INTERVAL) {
            if (!do_chores(self, now - last_helped > IDLE_INTERVALS * CHORE_INTERVAL))
                return;
            last_chores = now;
        }
        AO_int_fetch_and_add1_full(&shared.sleepers);
        os_wait(&shared.calls, calls, last_chores + CHORE_INTERVAL - now);
        AO_int_fetch_and_sub1(&shared.sleepers);
    }
}

/* Before it joins and after it leaves, a helper is a stranger, and must let itself be stopped. */
static void *run_helper(void *unused)
{
    if (settings.suspension != SUSPEND_COOPERATIVE)
        os_suspend_allow();
    struct helper *self = join_team();
    if (self != NULL)
        serve(self);
    thread_detach();
    return unused;
}

unsigned team_recruit(bool for_chores)
{
    if (team.marker_limit == 0) {
        unsigned asked = settings.markers != 0 ? settings.markers : MOST_MARKERS;
        team.marker_limit = (unsigned)min_size(asked, os_processor_count());
    }
    unsigned wanted = for_chores ? 1 : team.marker_limit - 1;
    unsigned missing = (unsigned)excess_over(wanted, team.helper_count);
    team.helper_count += missing;
    return missing;
}

void team_spawn(unsigned count)
{
    int saved_errno = errno;
    while (count > 0 && os_thread_spawn(run_helper, NULL))
        count--;
    if (count > 0) {
        /* Do not try again at every allocation. */
        heap_lock();
        team.helper_count -= count;
        team.marker_limit = team.helper_count + 1;
        heap_unlock();
    }
    errno = saved_errno;
}

void team_after_fork(void)
{
    while (team.helpers != NULL)
        leave_team(team.helpers);
    team.helper_count = team.marker_limit = team.helping = 0;
    team.lead->depth = 0;
    shared.sleepers = 0;
    pool_after_fork();
}
