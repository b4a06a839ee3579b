/* containers NAME [SCALE]: workloads through the C++ headers. */
#include <map>
#include <string>
#include <vector>

extern "C" {
#include "bench/common/collector.h"
#include "bench/common/menu.h"
}

#include <gc/gc_allocator.h>
#include <gc/gc_cpp.h>

namespace
{

using Text = std::basic_string<char, std::char_traits<char>, gc_allocator<char>>;
template <class Item> using Vector = std::vector<Item, gc_allocator<Item>>;
template <class Key, class Value>
using Map = std::map<Key, Value, std::less<Key>, gc_allocator<std::pair<const Key, Value>>>;

/* Standard containers, which free what they no longer need. */
uint64_t run_index(double scale)
{
    Random random = {1};
    Map<Text, Vector<size_t>> index;
    uint64_t checksum = 0;
    for (size_t step = scaled(600000, scale); step > 0; step--) {
        Text key = "a key too long to lie in its string ";
        key += std::to_string(random_below(&random, scaled(5000, scale))).c_str();
        Vector<size_t> &places = index[key];
        places.push_back(step);
        checksum = mix(checksum, places.front());
        if (random_below(&random, 20) == 0)
            index.erase(key);
    }
    return checksum;
}

struct Expression : gc {
    virtual size_t value() const = 0;
};

struct Number : Expression {
    size_t number;
    explicit Number(size_t given) : number(given)
    {
    }
    size_t value() const override
    {
        return number;
    }
};

struct Sum : Expression {
    Vector<const Expression *> terms;
    size_t value() const override
    {
        size_t sum = 0;
        for (const Expression *term : terms)
            sum += term->value();
        return sum;
    }
};

const Expression *expression_worth(size_t value)
{
    if (value < 3)
        return new Number(value);
    Sum *sum = new Sum;
    for (size_t part : {value / 3, value / 3, value - value / 3 * 2})
        sum->terms.push_back(expression_worth(part));
    return sum;
}

/* Classes that derive from gc, and are never deleted. */
uint64_t run_classes(double scale)
{
    Random random = {2};
    Vector<const Expression *> kept(scaled(2000, scale));
    uint64_t checksum = 0;
    for (size_t step = scaled(30000, scale); step > 0; step--) {
        size_t at = random_below(&random, kept.size()), value = at % 300;
        const Expression *old = kept[at];
        require(old == nullptr || old->value() == value, "an expression keeps its value");
        kept[at] = expression_worth(value);
        checksum = mix(checksum, value);
    }
    return checksum;
}

size_t destroyed;

struct Resource : gc_cleanup {
    Text name = "a resource whose destructor the collector calls";
    ~Resource() override
    {
        destroyed++;
    }
};

uint64_t run_destructors(double scale)
{
    Vector<const Resource *> open(scaled(20000, scale));
    const size_t steps = scaled(1000000, scale);
    for (size_t step = 0; step < steps; step++)
        open[step % open.size()] = new Resource;
    GC_gcollect();
    require(destroyed > steps / 2, "destructors run");
    return open.back()->name.size();
}

const Workload menu[] = {
    {"index", run_index},
    {"classes", run_classes},
    {"destructors", run_destructors},
};

} // namespace

int main(int argc, char **argv)
{
    start_collector();
    if (run_from_menu(menu, LENGTH(menu), argc, argv))
        print_pauses();
    return 0;
}
