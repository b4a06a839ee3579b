// The smallest C++ program that needs libgctba, and collects.
#include <gc_cpp.h>

struct Node : gc {
    long words[30];
};

int main()
{
    GC_INIT();
    Node *volatile latest = 0;
    for (int i = 0; i < 1000000; i++)
        latest = new Node;
    return latest != 0 && GC_get_gc_no() >= 2 ? 0 : 1;
}
