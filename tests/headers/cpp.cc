// The C++ interface, end to end. Link with -lgccpp -lgc. Prints "ok".
//
// A conservative collector may keep a few dead objects, so each test makes many, and requires that
// most of the dead ones go and that all of the live ones stay.
#include <gc/gc_allocator.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gc_cpp.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <vector>

#define REQUIRE(condition) require((condition), #condition, __LINE__)

namespace
{

const int many = 1000;
const int most = 900;

void require(bool holds, const char *condition, int line)
{
    if (!holds) {
        std::fprintf(stderr, "cpp.cc:%d: failed: %s\n", line, condition);
        std::exit(EXIT_FAILURE);
    }
}

void collect()
{
    for (int round = 0; round < 3; round++) {
        GC_gcollect();
        GC_invoke_finalizers();
    }
}

// Counts deaths among some objects, through weak links in memory that is not scanned.
class Watch
{
  public:
    Watch() : links(static_cast<void **>(GC_malloc_atomic(many * sizeof(void *)))), count(0)
    {
    }

    template <class T> T *add(T *object)
    {
        REQUIRE(count < many && GC_base(object));
        links[count] = object;
        REQUIRE(GC_general_register_disappearing_link(&links[count], GC_base(object)) ==
                GC_SUCCESS);
        count++;
        return object;
    }

    int dead_after_collection() const
    {
        collect();
        int dead = 0;
        for (int i = 0; i < count; i++)
            dead += !links[i];
        return dead;
    }

  private:
    void **links;
    int count;
};

struct Node : gc {
    Node(int number = 0, Node *rest = 0) : value(number), next(rest)
    {
    }
    int value;
    Node *next;
};

struct Padding {
    virtual ~Padding()
    {
    }
    long words[3];
};

int destroyed;

// The gc_cleanup is not at the start of the object, so its finalizer has to find it.
struct Resource : Padding, gc_cleanup {
    Resource() : self(this)
    {
    }
    ~Resource()
    {
        REQUIRE(self == this);
        self = 0;
        destroyed++;
    }
    Resource *self;
};

struct Unbuildable {
    Unbuildable()
    {
        throw 1;
    }
};

void count_cleanup(void *, void *counter)
{
    ++*static_cast<int *>(counter);
}

bool is_atomic(void *object)
{
    return GC_get_kind_and_size(GC_base(object), 0) == GC_I_PTRFREE;
}

void gc_objects_live_while_reachable()
{
    Watch dropped, kept;
    Node *list = 0;
    for (int i = 0; i < many; i++) {
        dropped.add(i % 2 ? new Node : new Node[3]);
        list = kept.add(new Node(i, list));
    }
    REQUIRE(dropped.dead_after_collection() >= most);
    REQUIRE(kept.dead_after_collection() == 0);
    for (int i = many - 1; i >= 0; i--, list = list->next)
        REQUIRE(list->value == i);
}

void destructors_run_once()
{
    {
        Resource on_stack;
    }
    for (int i = 0; i < many; i++)
        delete new Resource;
    collect();
    REQUIRE(destroyed == many + 1);

    destroyed = 0;
    for (int i = 0; i < many; i++)
        new Resource;
    collect();
    REQUIRE(destroyed >= most && destroyed <= many);
}

void finalize_or_throw(void *, void *counter)
{
    if (++*static_cast<int *>(counter) == 1)
        throw 1;
}

// The gap leaves the frames of the first collection as they were.
__attribute__((noinline)) void collect_below_a_gap()
{
    char gap[32 << 10];
    GC_reachable_here(gap);
    GC_gcollect();
    GC_reachable_here(gap);
}

void finalizers_go_on_after_one_throws()
{
    static int finalized;
    for (int i = 0; i < many; i++)
        new (UseGC, finalize_or_throw, &finalized) long;
    try {
        GC_gcollect();
    } catch (int) {
        REQUIRE(finalized == 1);
    }
    collect_below_a_gap();
    REQUIRE(finalized >= most);
}

void placements_choose_the_kind()
{
    Watch collected, uncollectable, behind_uncollectable, behind_atomic;
    Node **atomic = new (PointerFreeGC) Node *[many];
    for (int i = 0; i < many; i++) {
        collected.add(new (UseGC) long[4]);
        uncollectable.add(new (NoGC) Node(i, behind_uncollectable.add(new Node)));
        atomic[i] = behind_atomic.add(new Node);
    }
    REQUIRE(collected.dead_after_collection() >= most);
    REQUIRE(uncollectable.dead_after_collection() == 0);
    REQUIRE(behind_uncollectable.dead_after_collection() == 0);
    REQUIRE(behind_atomic.dead_after_collection() >= most);
    REQUIRE(is_atomic(atomic));

    void *place = GC_MALLOC(sizeof(Node));
    REQUIRE(new (place) Node(7) == place &&static_cast<Node *>(place)->value == 7);
}

void cleanup_functions_run_for_finished_objects_only()
{
    static int finished, unfinished;
    int thrown = 0;
    for (int i = 0; i < many; i++) {
        new (UseGC, count_cleanup, &finished) long;
        try {
            new (UseGC, count_cleanup, &unfinished) Unbuildable;
        } catch (int) {
            thrown++;
        }
    }
    collect();
    REQUIRE(finished >= most && finished <= many);
    REQUIRE(thrown == many && unfinished == 0);
}

void global_new_is_scanned()
{
    Watch kept;
    std::vector<Node *> nodes;
    for (int i = 0; i < many; i++)
        nodes.push_back(kept.add(new Node));
    REQUIRE(kept.dead_after_collection() == 0);
}

template <template <class> class Allocator> void collected_containers_keep_their_contents()
{
    typedef std::vector<int, Allocator<int> > Numbers;
    typedef std::map<int, Node *, std::less<int>, Allocator<std::pair<const int, Node *> > > Index;
    Watch buffers, kept;
    Index index;
    for (int i = 0; i < many; i++) {
        Numbers *numbers = new (UseGC) Numbers(10, i);
        REQUIRE(is_atomic(buffers.add(&numbers->front())));
        index[i] = kept.add(new Node(i));
    }
    REQUIRE(buffers.dead_after_collection() >= most);
    REQUIRE(kept.dead_after_collection() == 0);
    for (int i = 0; i < many; i++)
        REQUIRE(index[i]->value == i);
    REQUIRE(Allocator<int>() == Allocator<char>(Allocator<void>()));
    REQUIRE(!(Allocator<int>() != Allocator<char>()));
}

void traceable_containers_are_roots()
{
    typedef std::vector<Node *, traceable_allocator<Node *> > Nodes;
    Watch watch;
    Nodes *unseen = new (std::malloc(sizeof(Nodes))) Nodes;
    for (int i = 0; i < many; i++)
        unseen->push_back(watch.add(new Node));
    REQUIRE(watch.dead_after_collection() == 0);
    unseen->assign(many, static_cast<Node *>(0));
    REQUIRE(watch.dead_after_collection() >= most);
    unseen->~Nodes();
    std::free(unseen);
}

void containers_move_their_elements()
{
#if __cplusplus >= 201103L
    std::vector<std::unique_ptr<int>, gc_allocator<std::unique_ptr<int> > > owners;
    for (int i = 0; i < many; i++)
        owners.push_back(std::unique_ptr<int>(new int(i)));
    REQUIRE(*owners.front() == 0 && *owners.back() == many - 1);
#endif
}

void inline_lists_give_distinct_zeroed_objects()
{
    static void *lists[GC_TINY_FREELISTS];
    Watch dropped;
    void *chain = 0;
    for (int i = 0; i < many; i++) {
        const size_t words = static_cast<size_t>(1 + i % 60);
        void *object;
        GC_MALLOC_WORDS(object, words, lists);
        REQUIRE(GC_size(object) >= words * sizeof(void *));
        for (size_t word = 0; word < words; word++)
            REQUIRE(!static_cast<void **>(object)[word]);
        dropped.add(object);
        GC_CONS(chain, chain, 0, lists);
    }
    REQUIRE(dropped.dead_after_collection() >= most);
    int length = 0;
    for (; chain && length <= many; chain = GC_NEXT(chain))
        length++;
    REQUIRE(length == many);
}

void inline_lists_are_bypassed_at_first()
{
    static void *lists[GC_TINY_FREELISTS];
    lists[2] = reinterpret_cast<void *>(1);
    int direct = 0;
    for (int i = 0; i < many; i++) {
        void *object;
        GC_FAST_MALLOC_GRANS(object, 2, lists, 30, GC_I_NORMAL, (direct++, GC_malloc(32)),
                             GC_NEXT(object) = 0);
        REQUIRE(GC_size(object) >= 32);
    }
    REQUIRE(direct == 10);
}

#define REQUIRE_BAD_ALLOC(expression)                                                              \
  try {                                                                                            \
    void *volatile result = (expression);                                                          \
    require(false, result ? #expression " succeeded" : #expression " is null", __LINE__);          \
  } catch (const std::bad_alloc &) {                                                               \
  }

void lack_of_memory_throws()
{
    volatile size_t huge = static_cast<size_t>(1) << 60;
    GC_set_warn_proc(GC_ignore_warn_proc);
    REQUIRE_BAD_ALLOC(new char[huge])
    REQUIRE_BAD_ALLOC(new (UseGC) char[huge])
    REQUIRE_BAD_ALLOC(gc_allocator<char>().allocate(huge))
    // The size in bytes wraps around to 8.
    REQUIRE_BAD_ALLOC(traceable_allocator<double>().allocate(2 * huge + 1))
}

} // namespace

int main()
{
    GC_INIT();
    gc_objects_live_while_reachable();
    destructors_run_once();
    finalizers_go_on_after_one_throws();
    placements_choose_the_kind();
    cleanup_functions_run_for_finished_objects_only();
    global_new_is_scanned();
    collected_containers_keep_their_contents<gc_allocator>();
    collected_containers_keep_their_contents<gc_allocator_ignore_off_page>();
    traceable_containers_are_roots();
    containers_move_their_elements();
    inline_lists_give_distinct_zeroed_objects();
    inline_lists_are_bypassed_at_first();
    lack_of_memory_throws();
    std::puts("ok");
}
