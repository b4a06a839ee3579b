/* Counts the ways to place eight queens. It is work for a compiler, and for a debugger. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 8 };

struct board {
    int placed;
    int columns[SIZE];
};

static bool is_safe(const struct board *board, int column)
{
    for (int row = 0; row < board->placed; row++) {
        int distance = abs(board->columns[row] - column);
        if (distance == 0 || distance == board->placed - row)
            return false;
    }
    return true;
}

static int count_solution(void)
{
    return 1;
}

static int solve(struct board board)
{
    if (board.placed == SIZE)
        return count_solution();
    int solutions = 0;
    for (int column = 0; column < SIZE; column++) {
        if (is_safe(&board, column)) {
            struct board next = board;
            next.columns[next.placed++] = column;
            solutions += solve(next);
        }
    }
    return solutions;
}

int main(void)
{
    printf("%d solutions\n", solve((struct board){0}));
    return EXIT_SUCCESS;
}
