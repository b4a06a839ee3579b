// An ordinary C++ program, which leaks through each form of new.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <new>
#include <string>
#include <sys/resource.h>

namespace
{

struct alignas(256) Aligned {
    char bytes[256];
};

void *volatile latest;
bool handler_ran;

bool leaks_are_reclaimed()
{
    std::map<int, std::string> kept;
    bool aligned = true;
    for (int i = 0; i < 300000; i++) {
        latest = std::memset(new char[500], 1, 500);
        latest = new std::string(200, 'x');
        latest = new Aligned();
        aligned &= reinterpret_cast<std::uintptr_t>(latest) % alignof(Aligned) == 0;
        kept[i % 1000] = std::string(100, static_cast<char>(i % 1000));
    }
    for (const auto &entry : kept)
        if (entry.second != std::string(100, static_cast<char>(entry.first)))
            return false;
    rusage usage{};
    return aligned && getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < 100 * 1024;
}

bool failure_throws()
{
    volatile std::size_t huge = SIZE_MAX / 4;
    std::set_new_handler([] {
        handler_ran = true;
        std::set_new_handler(nullptr);
    });
    try {
        latest = operator new(huge);
    } catch (const std::bad_alloc &) {
        return handler_ran && operator new(huge, std::nothrow) == nullptr;
    }
    return false;
}

} // namespace

int main()
{
    bool passed = leaks_are_reclaimed() && failure_throws();
    std::puts(passed ? "ok" : "failed");
    return passed ? 0 : 1;
}
