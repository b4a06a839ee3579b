/* Names of C++: a variable in a namespace, and frames that are mostly arguments of templates. */
#include <dlfcn.h>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace shop
{
using Shelves = std::map<std::string, std::vector<std::string>>;

Shelves *volatile stock;

__attribute__((noinline)) static Shelves &operator<<(Shelves &shelves,
                                                     const std::vector<std::string> &names)
{
    shelves[names[0]];
    return shelves;
}
} // namespace shop

int main()
{
    using shop::operator<<;
    std::thread([] { *new shop::Shelves << std::vector<std::string>{"lost"}; }).join();
    shop::stock = new shop::Shelves;
    auto why_alive = reinterpret_cast<long (*)(const void *)>(dlsym(RTLD_DEFAULT, "GC_why_alive"));
    return why_alive(shop::stock) != 1;
}
