/* Counts the ways to put one queen in each row of a board, given each row's allowed columns.
 *
 * `search` places queens one by one until few rows are open. `meet` counts the rest without
 * walking the tree: it lists the placements of the upper rows and of the lower rows, grouped by
 * the columns they use, and counts the pairs that have complementary columns and no diagonal in
 * common. Nearly all the time goes to two loops over flat lists, which each path in
 * meeting_paths.h supplies. docs/counting.md has the longer story. */
#include "meeting_paths.h"

enum {
    MEET_ROWS = 16,       /* the most open rows that `meet` takes */
    LEVEL_KEYS = 1 << 20, /* room for all placements of the first few rows of a half */
    LIST_KEYS = 1 << 13,  /* room for the placements of a whole half on one set of columns */
};
enum { UP, DOWN };

/* An open row in terms of keys. Its columns are renumbered: 0 is the first free one. */
typedef struct {
    uint32_t allowed;
    Key through;               /* the diagonals that go on both UP and DOWN from this row */
    Key attacks[MEET_ROWS][2]; /* by column: the square's diagonals that go on UP, and DOWN */
} Row;

/* The placements of the first rows of a half. Those of k rows lie in keys[k % 2]. */
typedef struct {
    Span by_columns[1 << MEET_ROWS];
    Key keys[2][LEVEL_KEYS + LANES];
    Key list[LIST_KEYS + LANES];
} Half;

typedef struct Job Job;
typedef bool Meet(Job *job, const Row *rows, int size);

struct Job {
    Meet *meet;
    const volatile char *stop;
    Total total;
    Half upper, lower;
};

/* Writes at `out` the placements on exactly `columns` that end in `row`, the half's row number
 * `depth` from 0. Returns the end of what it wrote, or NULL if that might pass `limit`. */
INLINE Key *gather(Extend extend, const Half *half, int way, const Row *row, int depth,
                   uint32_t columns, Key *out, const Key *limit) {
    const Key *shorter = half->keys[depth % 2];
    Key through = row->through;
    EACH_BIT(column, columns & row->allowed) {
        Span span = half->by_columns[columns ^ 1u << column];
        if (span.length > limit - out) return NULL;
        const Key *attacks = row->attacks[column];
        out = extend(shorter + span.start, span.length, attacks[!way], through, attacks[way], out);
    }
    return out;
}

/* Lists the placements of `depth` rows, going UP or DOWN from `row`. False if out of room. */
INLINE bool grow(Extend extend, Half *half, int way, const Row *row, int depth, int size) {
    half->by_columns[0] = (Span){0, 1};
    half->keys[0][0] = 0;
    for (int k = 1; k <= depth; k++, row += way == DOWN ? 1 : -1) {
        Key *keys = half->keys[k % 2], *out = keys;
        for (uint32_t columns = (1u << k) - 1; columns < 1u << size; columns = next_set(columns)) {
            Key *end = gather(extend, half, way, row, k - 1, columns, out, keys + LEVEL_KEYS);
            if (!end) return false;
            half->by_columns[columns] = (Span){out - keys, end - out};
            out = end;
        }
    }
    return true;
}

/* How many rows the upper half gets. An odd one out goes to the half with less choice. */
static int upper_rows(const Row *rows, int size) {
    uint64_t upper = 1, lower = 1;
    for (int i = 0; i < size / 2; i++) {
        upper *= popcount(rows[i].allowed);
        lower *= popcount(rows[size - 1 - i].allowed);
    }
    return (size + (upper < lower)) / 2;
}

/* Adds the placements of `size` rows, at least 2. False, with nothing added, if out of room. */
INLINE bool meet(Extend extend, Pairs pairs, Job *job, const Row *rows, int size) {
    int ups = upper_rows(rows, size), lows = size - ups;
    Half *upper = &job->upper, *lower = &job->lower;
    if (!grow(extend, upper, DOWN, rows, ups - 1, size)) return false;
    if (!grow(extend, lower, UP, rows + size - 1, lows - 1, size)) return false;

    /* The halves' last rows make the longest lists, so those are used at once and never kept. */
    const Row *middle = rows + ups;
    uint32_t all = (1u << size) - 1;
    uint64_t count = 0;
    for (uint32_t columns = (1u << ups) - 1; columns < all; columns = next_set(columns)) {
        Key *a = upper->list, *b = lower->list;
        Key *a_end = gather(extend, upper, DOWN, middle - 1, ups - 1, columns, a, a + LIST_KEYS);
        if (a_end == a) continue;
        Key *b_end = gather(extend, lower, UP, middle, lows - 1, all ^ columns, b, b + LIST_KEYS);
        if (!a_end || !b_end) return false;
        size_t as = a_end - a, bs = b_end - b;
        count += as > bs ? pairs(a, as, b, bs) : pairs(b, bs, a, as);
        if (*job->stop) break;
    }
    add(&job->total, count);
    return true;
}

static int diagonal(int slope, int row, int column) {
    return slope ? 3 * MAX_N + row - column : row + column;
}

/* Lends each diagonal a bit of the key from its first allowed square to its last. False if more
 * diagonals pass between two rows than a key has bits. */
static bool encode(const Board *board, uint32_t columns, Row *row) {
    uint32_t last[4 * MAX_N];
    EACH_BIT(r, board->open) {
        EACH_BIT(c, board->allowed[r]) last[diagonal(0, r, c)] = last[diagonal(1, r, c)] = r;
    }
    Key bits[4 * MAX_N] = {0}, lent = 0;
    EACH_BIT(r, board->open) {
        *row = (Row){0};
        EACH_BIT(c, board->allowed[r]) for (int slope = 0; slope < 2; slope++) {
            if (last[diagonal(slope, r, c)] == r) lent &= ~bits[diagonal(slope, r, c)];
        }
        row->through = lent;
        EACH_BIT(c, board->allowed[r]) for (int slope = 0; slope < 2; slope++) {
            int column = popcount(columns & ((1u << c) - 1)), d = diagonal(slope, r, c);
            row->allowed |= 1u << column;
            row->attacks[column][UP] |= bits[d];
            if (last[d] == r) continue;
            if (!bits[d]) lent |= bits[d] = ~lent & (lent + 1);
            if (!bits[d]) return false;
            row->attacks[column][DOWN] |= bits[d];
        }
        row++;
    }
    return true;
}

static Board place(const Board *board, int row, uint32_t queen) {
    Board next = {.n = board->n, .open = board->open ^ 1u << row};
    EACH_BIT(r, next.open) {
        int gap = abs((int)r - row);
        next.allowed[r] = board->allowed[r] & ~(queen | queen << gap | queen >> gap);
    }
    return next;
}

/* The open row with the fewest squares and, among those, the nearest to the centre. */
static int tightest_row(const Board *board) {
    int row = 0, best = INT_MAX;
    EACH_BIT(r, board->open) {
        int off_centre = abs(2 * (int)r + 1 - board->n);
        int rank = popcount(board->allowed[r]) * MAX_N + off_centre;
        if (rank < best) best = rank, row = r;
    }
    return row;
}

static void search(Job *job, const Board *board) {
    int size = popcount(board->open);
    uint32_t columns = 0;
    EACH_BIT(r, board->open) columns |= board->allowed[r];
    if (*job->stop || popcount(columns) < size) return;
    if (!size) {
        add(&job->total, 1);
        return;
    }

    int row = tightest_row(board);
    if (popcount(board->allowed[row]) > 1 && size <= MEET_ROWS) {
        Row rows[MEET_ROWS];
        if (encode(board, columns, rows) && job->meet(job, rows, size)) return;
    }
    EACH_BIT(c, board->allowed[row]) {
        Board next = place(board, row, 1u << c);
        search(job, &next);
    }
}

/* One copy of `meet` for each path, with that path's two loops compiled into it. */
static bool meet_portable(Job *job, const Row *rows, int size) {
    return meet(extend_portable, pairs_portable, job, rows, size);
}
#ifdef X86_PATHS
AVX2 static bool meet_avx2(Job *job, const Row *rows, int size) {
    return meet(extend_avx2, pairs_avx2, job, rows, size);
}
AVX512 static bool meet_avx512(Job *job, const Row *rows, int size) {
    return meet(extend_avx512, pairs_avx512, job, rows, size);
}
#endif

/* False if there is no memory for it. */
static bool count_by_meeting(const Board *board, Meet *meet, const volatile char *stop,
                             Total *total) {
    Job *job = malloc(sizeof *job);
    if (!job) return false;
    job->meet = meet;
    job->stop = stop;
    job->total = (Total){0};
    search(job, board);
    *total = job->total;
    free(job);
    return true;
}
