/* Rows of Pascal's triangle in immutable big integers: pointer-free objects of growing size. */
#include "bench/collect/workloads.h"

typedef struct {
    size_t length;
    uint32_t limbs[];
} Integer;

static Integer *new_integer(size_t length)
{
    Integer *integer = GC_MALLOC_ATOMIC(sizeof(Integer) + length * sizeof(uint32_t));
    integer->length = length;
    return integer;
}

static const Integer *small_integer(uint32_t value)
{
    Integer *integer = new_integer(1);
    integer->limbs[0] = value;
    return integer;
}

static const Integer *add(const Integer *left, const Integer *right)
{
    const Integer *longer = left->length >= right->length ? left : right;
    const Integer *shorter = longer == left ? right : left;
    Integer *sum = new_integer(longer->length + 1);
    uint64_t carry = 0;
    for (size_t i = 0; i < longer->length; i++) {
        carry += (uint64_t)longer->limbs[i] + (i < shorter->length ? shorter->limbs[i] : 0);
        sum->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    sum->limbs[longer->length] = (uint32_t)carry;
    sum->length = longer->length + (size_t)carry;
    return sum;
}

static const Integer **pascal_row(size_t number)
{
    const Integer **row = NULL;
    for (size_t n = 0; n <= number; n++) {
        const Integer **next = GC_MALLOC((n + 1) * sizeof(Integer *));
        next[0] = next[n] = small_integer(1);
        for (size_t k = 1; k < n; k++)
            next[k] = add(row[k - 1], row[k]);
        row = next;
    }
    return row;
}

static void check_row(const Integer **row, size_t number)
{
    const Integer *sum = small_integer(0);
    for (size_t k = 0; k <= number; k++)
        sum = add(sum, row[k]);
    require(sum->length == number / 32 + 1, "the sum of row n has n + 1 bits");
    for (size_t i = 0; i < sum->length; i++)
        require(sum->limbs[i] == (i == number / 32 ? UINT32_C(1) << number % 32 : 0),
                "row n sums to 2 to the n");
}

uint64_t run_bignums(double scale)
{
    Random random = {13};
    uint64_t checksum = 0;
    for (size_t round = scaled(300, scale); round > 0; round--) {
        size_t number = 200 + random_below(&random, 800);
        const Integer **row = pascal_row(number);
        check_row(row, number);
        checksum = mix(checksum, row[number / 2]->limbs[0]);
    }
    return checksum;
}
