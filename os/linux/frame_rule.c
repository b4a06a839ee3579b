/* Runs the call frame instructions of DWARF 4, section 6.4.2, following only the top of the frame,
 * the frame pointer and the return address. Whatever else concerns those makes a frame unusual. */
#include "os/linux/frame_rule.h"

#include <string.h>

enum {
    FP = 6,
    SP = 7,
    RETURN_ADDRESS = 16,
    WORD = 8,
    RELATIVE_32_BITS = 0x1b,
    MOST_REMEMBERED = 4
};

enum instruction {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_UNDEFINED = 0x07,
    CFA_REMEMBER = 0x0a,
    CFA_RECALL = 0x0b,
    CFA_TOP = 0x0c,
    CFA_TOP_REGISTER = 0x0d,
    CFA_TOP_OFFSET = 0x0e,
    CFA_ARGUMENTS_SIZE = 0x2e,
    /* These have an operand in their low six bits. */
    CFA_ADVANCE = 0x40,
    CFA_SAVED = 0x80,
    CFA_RESTORED = 0xc0,
};

struct row {
    size_t top_register, top_offset;
    size_t saved_fp, saved_return; /* in words below the top */
};

struct machine {
    const uint8_t *next;
    size_t offset; /* of the code that `row` describes */
    struct row row, remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

static size_t take_fixed(struct machine *machine, size_t bytes)
{
    uint32_t value = 0;
    memcpy(&value, machine->next, bytes);
    machine->next += bytes;
    return value;
}

static size_t take_leb128(struct machine *machine)
{
    size_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *machine->next++;
        value |= (size_t)(byte & 0x7f) << shift % 64;
        if (byte < 0x80)
            return value;
    }
}

static void set_place(struct row *row, size_t number, size_t words)
{
    if (number == FP)
        row->saved_fp = words;
    else if (number == RETURN_ADDRESS)
        row->saved_return = words;
}

static bool step(struct machine *machine)
{
    struct row *row = &machine->row;
    unsigned byte = *machine->next++, operand = byte % CFA_ADVANCE;
    switch (byte < CFA_ADVANCE ? byte : byte - operand) {
    case CFA_NOP:
        return true;
    case CFA_ADVANCE:
        machine->offset += operand;
        return true;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        machine->offset += take_fixed(machine, (size_t)1 << (byte - CFA_ADVANCE_1));
        return true;
    case CFA_SAVED:
        set_place(row, operand, take_leb128(machine));
        return true;
    case CFA_RESTORED:
        set_place(row, operand, operand == RETURN_ADDRESS);
        return true;
    case CFA_UNDEFINED:
        row->saved_return = 0;
        return take_leb128(machine) == RETURN_ADDRESS;
    case CFA_REMEMBER:
        machine->remembered[machine->remembered_count % MOST_REMEMBERED] = *row;
        return machine->remembered_count++ < MOST_REMEMBERED;
    case CFA_RECALL:
        *row = machine->remembered[(machine->remembered_count - 1) % MOST_REMEMBERED];
        return machine->remembered_count-- > 0;
    case CFA_TOP:
        row->top_register = take_leb128(machine);
        row->top_offset = take_leb128(machine);
        return true;
    case CFA_TOP_REGISTER:
        row->top_register = take_leb128(machine);
        return true;
    case CFA_TOP_OFFSET:
        row->top_offset = take_leb128(machine);
        return true;
    case CFA_ARGUMENTS_SIZE:
        take_leb128(machine);
        return true;
    default:
        return false;
    }
}

/* Returns the end of the entry. */
static const uint8_t *open_entry(struct machine *machine, const uint8_t *entry)
{
    machine->next = entry;
    size_t length = take_fixed(machine, 4);
    return machine->next + length;
}

static void skip_augmentation(struct machine *machine)
{
    size_t bytes = take_leb128(machine);
    machine->next += bytes;
}

static bool run(struct machine *machine, const uint8_t *end, size_t offset)
{
    while (machine->next < end && machine->offset <= offset)
        if (!step(machine))
            return false;
    return true;
}

/* Compilers write two kinds of common entry: for code with handlers, and for code without. */
static bool run_common_entry(struct machine *machine, const uint8_t *entry)
{
    static const uint8_t usual_units[] = {1, 0x80 - WORD, RETURN_ADDRESS};
    const uint8_t *end = open_entry(machine, entry);
    const char *augmentation = (const char *)machine->next + 5; /* past the id and the version */
    machine->next = (const uint8_t *)augmentation + strlen(augmentation) + 1;
    if ((strcmp(augmentation, "zR") != 0 && strcmp(augmentation, "zPLR") != 0) ||
        memcmp(machine->next, usual_units, sizeof usual_units) != 0)
        return false;
    machine->next += sizeof usual_units;
    skip_augmentation(machine);
    return machine->next[-1] == RELATIVE_32_BITS && run(machine, end, 0);
}

static struct frame_rule rule_of(const struct row *row)
{
    if (row->saved_return == 0)
        return (struct frame_rule){.kind = FRAME_OUTERMOST};
    struct frame_rule rule = {.words = (uint16_t)(row->top_offset / WORD),
                              .saved_fp = (uint8_t)row->saved_fp,
                              .kind = row->top_register == FP ? FRAME_BY_FP : FRAME_BY_SP};
    bool fits = row->saved_return == 1 && (row->top_register == FP || row->top_register == SP) &&
                rule.saved_fp == row->saved_fp && (size_t)rule.words * WORD == row->top_offset;
    return fits ? rule : (struct frame_rule){.kind = FRAME_UNUSUAL};
}

struct frame_rule frame_rule_at(const uint8_t *entry, size_t offset)
{
    struct machine machine = {0};
    const uint8_t *end = open_entry(&machine, entry), *link = machine.next;
    if (!run_common_entry(&machine, link - take_fixed(&machine, 4)))
        return (struct frame_rule){.kind = FRAME_UNUSUAL};
    machine.next = link + 3 * sizeof(uint32_t); /* past the code's start and size too */
    skip_augmentation(&machine);
    return run(&machine, end, offset) ? rule_of(&machine.row)
                                      : (struct frame_rule){.kind = FRAME_UNUSUAL};
}
