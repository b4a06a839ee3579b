/* A server builds JSON-like documents on demand, renders them, and caches some of them. */
#include "bench/collect/workloads.h"

typedef enum { NUMBER, TEXT, RECORD } Kind;

typedef struct Value {
    Kind kind;
    size_t size;
    union {
        uint64_t number;
        char *text;
        struct Value **fields;
    };
} Value;

typedef struct {
    size_t id;
    const Value *root;
    uint64_t rendering;
} Document;

static Value *parse(Random *source, unsigned depth)
{
    Value *value = GC_NEW(Value);
    value->kind = depth < 2 ? RECORD : (Kind)random_below(source, depth < 5 ? 3 : 2);
    if (value->kind == NUMBER) {
        value->number = random_below(source, 1000000);
    } else if (value->kind == TEXT) {
        value->size = 3 + random_below(source, 90);
        value->text = GC_MALLOC_ATOMIC(value->size);
        memset(value->text, 'a' + (int)random_below(source, 26), value->size);
    } else {
        value->size = 2 + random_below(source, 7);
        value->fields = GC_MALLOC(value->size * sizeof(Value *));
        for (size_t i = 0; i < value->size; i++)
            value->fields[i] = parse(source, depth + 1);
    }
    return value;
}

static uint64_t render(const Value *value)
{
    if (value->kind == NUMBER)
        return value->number;
    if (value->kind == TEXT)
        return mix(value->size, (uint64_t)value->text[value->size - 1]);
    uint64_t rendering = 0;
    for (size_t i = 0; i < value->size; i++)
        rendering = mix(rendering, render(value->fields[i]));
    return rendering;
}

static Document *load(size_t id)
{
    Random source = {mix(4, id)};
    Document *document = GC_NEW(Document);
    document->id = id;
    document->root = parse(&source, 0);
    document->rendering = render(document->root);
    return document;
}

uint64_t run_documents(double scale)
{
    Random random = {4};
    size_t cache_size = scaled(3000, scale);
    Document **cache = GC_MALLOC(cache_size * sizeof(Document *));
    uint64_t checksum = 0;
    for (size_t request = scaled(50000, scale); request > 0; request--) {
        size_t id = random_below(&random, 5 * cache_size);
        Document **slot = &cache[id % cache_size];
        Document *document = *slot;
        if (document != NULL && document->id == id)
            require(render(document->root) == document->rendering, "a cached document is intact");
        else
            document = load(id);
        if (*slot == NULL || request % 8 == 0)
            *slot = document;
        checksum = mix(checksum, document->rendering);
    }
    return checksum;
}
