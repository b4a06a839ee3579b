#include "src/heap/label.h"

GC_describe_type_fn type_describers[KIND_COUNT];
