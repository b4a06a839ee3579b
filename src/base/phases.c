#include "src/base/phases.h"

void (*phase_observer)(enum phase phase, uint64_t start);
