/* A tree-walking interpreter with boxed numbers, closures and heap-allocated environments. */
#include "bench/collect/workloads.h"

typedef enum { CONSTANT, VARIABLE, ADD, IF_ZERO, LAMBDA, APPLY } Form;

typedef struct Expression {
    Form form;
    int64_t number; /* A constant, or how many bindings out a variable is. */
    const struct Expression *parts[3];
} Expression;

typedef struct Binding {
    const struct Value *value;
    const struct Binding *outer;
} Binding;

/* A number, or a closure when `body` is set. */
typedef struct Value {
    int64_t number;
    const Expression *body;
    const Binding *environment;
} Value;

static const Expression *atom(Form form, int64_t number)
{
    Expression *expression = GC_NEW(Expression);
    *expression = (Expression){.form = form, .number = number};
    return expression;
}

static const Expression *compound(Form form, const Expression *first, const Expression *second,
                                  const Expression *third)
{
    Expression *expression = GC_NEW(Expression);
    *expression = (Expression){.form = form, .parts = {first, second, third}};
    return expression;
}

static const Expression *lambda(const Expression *body)
{
    return compound(LAMBDA, body, NULL, NULL);
}

static const Expression *call(const Expression *function, const Expression *argument)
{
    return compound(APPLY, function, argument, NULL);
}

static const Value *box(Value contents)
{
    Value *value = GC_NEW(Value);
    *value = contents;
    return value;
}

static const Value *evaluate(const Expression *expression, const Binding *environment);

static const Value *apply(const Value *closure, const Value *argument)
{
    Binding *binding = GC_NEW(Binding);
    *binding = (Binding){argument, closure->environment};
    return evaluate(closure->body, binding);
}

static const Value *look_up(const Binding *environment, int64_t distance)
{
    for (; environment != NULL; environment = environment->outer)
        if (distance-- == 0)
            return environment->value;
    fail("a variable is bound");
}

static const Value *evaluate(const Expression *expression, const Binding *environment)
{
    const Expression *const *parts = expression->parts;
    if (expression->form == CONSTANT)
        return box((Value){.number = expression->number});
    if (expression->form == VARIABLE)
        return look_up(environment, expression->number);
    if (expression->form == LAMBDA)
        return box((Value){.body = parts[0], .environment = environment});
    const Value *first = evaluate(parts[0], environment);
    if (expression->form == IF_ZERO)
        return evaluate(parts[first->number == 0 ? 1 : 2], environment);
    const Value *second = evaluate(parts[1], environment);
    if (expression->form == ADD)
        return box((Value){.number = first->number + second->number});
    return apply(first, second);
}

/*
 * adder(n) is a chain of n closures that adds 1 + 2 + ... + n to its argument:
 *     \self n. if n = 0 then (\x. x) else (\rest x. rest (x + n)) (self self (n - 1))
 */
static const Value *define_adder(void)
{
    const Expression *self = atom(VARIABLE, 1);
    const Expression *innermost = atom(VARIABLE, 0);
    const Expression *rest =
        call(call(self, self), compound(ADD, innermost, atom(CONSTANT, -1), NULL));
    const Expression *sum = compound(ADD, innermost, atom(VARIABLE, 2), NULL);
    const Expression *link = lambda(lambda(call(atom(VARIABLE, 1), sum)));
    const Expression *adder =
        lambda(lambda(compound(IF_ZERO, innermost, lambda(innermost), call(link, rest))));
    return evaluate(call(adder, adder), NULL);
}

uint64_t run_interpreter(double scale)
{
    Random random = {10};
    const Value *adder = define_adder();
    size_t global_count = scaled(1000, scale);
    const Value **globals = GC_MALLOC(global_count * sizeof(Value *));
    uint64_t checksum = 0;
    for (size_t step = scaled(40000, scale); step > 0; step--) {
        size_t name = random_below(&random, global_count);
        int64_t length = (int64_t)(1 + name % 150);
        const Value *function = apply(adder, box((Value){.number = length}));
        if (globals[name] == NULL || step % 10 == 0)
            globals[name] = function;
        const Value *result = apply(function, apply(globals[name], box((Value){.number = 0})));
        require(result->number == length * (length + 1), "a closure keeps its environment");
        checksum = mix(checksum, (uint64_t)result->number);
    }
    return checksum;
}
