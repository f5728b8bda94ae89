/* Counts the solutions of a board in which each row's allowed squares are all white or all black.
 *
 * White and black squares share no diagonal, so the two colours meet only in the columns: `tally`
 * counts each colour's placements by their set of columns, and complementary counts multiply.
 * A colour is two classes in turn, one on the even columns and one on the odd, which meet only in
 * the diagonals. `join` lists each class, and tests a whole sheet of the even class's placements
 * against one of the odd class at once. docs/counting.md has the longer story, and the credit. */
#include "colours_paths.h"

enum {
    MAX_COLOURED_N = 30,        /* a column of a class must be a digit below 15 */
    SIDE = MAX_COLOURED_N / 2,  /* the most columns of one parity */
    MOST_SETS = 6435,           /* of one size, among SIDE columns */
    CLASS_ROWS = 8,             /* a class with more rows has a queen placed first, */
    CLASS_PLACEMENTS = 1 << 16, /* as does one with more placements */
    DIAGONALS = 64,
    SHEET_DEPTH = 32, /* the placements in one lane of a sheet */
};
enum { EVEN, ODD, NEITHER };
enum { WHITE, BLACK };
#define EVEN_COLUMNS 0x55555555u

/* The open rows of one colour whose queens stand on columns of one parity. A class numbers those
 * columns from 0, so its column c is 2 * c + parity on the board. */
typedef struct {
    int parity, width, size;
    uint8_t rows[2 * SIDE];
    uint32_t taken;    /* the columns of its queens that are placed already */
    uint32_t to_white; /* XOR with this turns its columns into those that white has */
} Class;

/* The placements of a class. Those of its first k rows lie in placements[k % 2]. */
typedef struct {
    Span by_columns[1 << SIDE];
    Placement placements[2][CLASS_PLACEMENTS + SHEET_DEPTH];
    Group groups[MOST_SETS]; /* those of all its rows */
    int group_count;
} Listing;

/* Some placements of the even class, a bit each. A lane has those of one group. */
typedef struct {
    Lanes on[DIAGONALS]; /* which of them have a queen on each diagonal */
    Lanes gaps;          /* the bits that stand for no placement */
} Sheet;

typedef struct Colours Colours;
typedef int Join(Colours *job, const Class classes[2], uint64_t attacked);

struct Colours {
    Lanes tables[CLASS_ROWS / 2 * TABLE_ENTRIES];
    Lanes pairs[MOST_SETS]; /* for each odd group, how many it makes with each lane's group */
    const Board *board;
    Join *join;
    const volatile char *stop;
    const uint8_t *weights[2];   /* by parity, of each set of white columns */
    uint16_t rank[2][1 << SIDE]; /* likewise, its place among those of a weight above 0 */
    size_t ranks[2];
    uint32_t *counts; /* of the first colour, by the two ranks */
    bool is_second;   /* the second colour's are multiplied by those at once, and never kept */
    Total total;
    Listing listings[2];
};

/* The two diagonals through column c of the class's row number i, among those of its colour. */
INLINE int rising(const Class *class, int i, int c) {
    return (class->rows[i] + 2 * c + class->parity) / 2;
}
INLINE int falling(const Class *class, int i, int c) {
    return DIAGONALS / 2 + (MAX_COLOURED_N + class->rows[i] - 2 * c - class->parity) / 2;
}
INLINE uint64_t diagonals(const Class *class, int i, int c) {
    return 1ull << rising(class, i, c) | 1ull << falling(class, i, c);
}

static uint32_t open_columns(const Colours *job, const Class *class, int i, uint64_t attacked) {
    uint32_t squares = job->board->allowed[class->rows[i]] >> class->parity, columns = 0;
    for (int c = 0; c < class->width; c++)
        columns |= (squares >> 2 * c & !(diagonals(class, i, c) & attacked)) << c;
    return columns & ~class->taken;
}

/* Where a diagonal through column c of row number k crosses the rows before it. The digit is 15,
 * which is no column, where it misses the board. */
INLINE Placement crossings(const Class *class, int k, int c, int slope) {
    Placement columns = ~0u;
    for (int i = 0; i < k; i++) {
        unsigned column = c + slope * (class->rows[i] - class->rows[k]) / 2;
        if (column < 15) columns ^= (15 ^ column) << 4 * i;
    }
    return columns;
}

/* Lists the placements of a class that avoid the diagonals `attacked`. False if out of room.
 * Those of k rows on a set of columns come from those of k - 1 rows on that set less one column,
 * where the new row's queen then stands. */
INLINE bool list_class(Append append, Colours *job, const Class *class, uint64_t attacked) {
    if (class->size > CLASS_ROWS) return false;
    Listing *listing = &job->listings[class->parity];
    listing->group_count = 0;
    for (int k = 0; k <= class->size; k++) {
        const Placement *shorter = listing->placements[!(k % 2)];
        Placement up[SIDE], down[SIDE], *placements = listing->placements[k % 2], *out = placements;
        uint32_t open = k ? open_columns(job, class, k - 1, attacked) : 0;
        EACH_BIT(c, open) {
            up[c] = crossings(class, k - 1, c, -1), down[c] = crossings(class, k - 1, c, 1);
        }
        for (uint32_t set = (1u << k) - 1; set < 1u << class->width; set = next_set(set)) {
            uint32_t white = (set | class->taken) ^ class->to_white;
            uint8_t weight = job->weights[class->parity][white];
            if (set & class->taken || (k == class->size && !weight)) continue;
            Placement *start = out;
            if (!k) *out++ = 0;
            EACH_BIT(c, set & open) {
                Span span = listing->by_columns[set ^ 1u << c];
                if (span.length > placements + CLASS_PLACEMENTS - out) return false;
                Placement queen = c << 4 * (k - 1);
                out = append(shorter + span.start, span.length, up[c], down[c], queen, out);
            }
            listing->by_columns[set] = (Span){start - placements, out - start};
            if (k == class->size && out > start)
                listing->groups[listing->group_count++] =
                    (Group){start, out - start, job->rank[class->parity][white], weight};
        }
    }
    return true;
}

/* In each lane, swaps bit i of word j with bit j of word i, in blocks of halving size. */
INLINE void transpose(Lanes words[32]) {
    uint32_t mask = 0xFFFF;
    for (int gap = 16; gap; gap /= 2, mask ^= mask << gap)
        for (int i = 0; i < 32; i++) {
            if (i & gap) continue;
            Lanes a = words[i], b = words[i + gap];
            EACH_LANE {
                uint32_t differ = (a.at[lane] >> gap ^ b.at[lane]) & mask;
                a.at[lane] ^= differ << gap, b.at[lane] ^= differ;
            }
            words[i] = a, words[i + gap] = b;
        }
}

/* Fills a sheet from up to LANES groups, beginning with placement number `first` of each. */
INLINE void fill_sheet(Sheet *sheet, const Class *even, const Group *groups, int lanes, int first) {
    Lanes bits[SHEET_DEPTH];
    EACH_LANE {
        int left = lane < lanes ? (int)groups[lane].length - first : 0;
        sheet->gaps.at[lane] = left >= SHEET_DEPTH ? 0 : left > 0 ? ~0u << left : ~0u;
        /* Whatever is read past a group's end falls into the gaps. */
        const Placement *from = left > 0 ? groups[lane].placements + first : groups->placements;
        for (int i = 0; i < SHEET_DEPTH; i++) bits[i].at[lane] = from[i];
    }
    transpose(bits);
    memset(sheet->on, 0, sizeof sheet->on);
    for (int i = 0; i < even->size; i++)
        for (int c = 0; c < even->width; c++) {
            Lanes here; /* the placements whose digit number i has all four bits of c */
            EACH_LANE here.at[lane] = ~0u;
            for (int b = 0; b < 4; b++)
                EACH_LANE here.at[lane] &= bits[4 * i + b].at[lane] ^ (c >> b & 1 ? 0 : ~0u);
            Lanes *up = &sheet->on[rising(even, i, c)], *down = &sheet->on[falling(even, i, c)];
            EACH_LANE up->at[lane] |= here.at[lane];
            EACH_LANE down->at[lane] |= here.at[lane];
        }
}

/* For each column of the odd class's row number i, the placements that do not attack it. A row
 * past the last has the one digit 0, which nothing attacks. Returns how many there are. */
INLINE int find_safe(const Sheet *sheet, const Class *odd, int i, Lanes safe[SIDE]) {
    bool is_row = i < odd->size;
    int columns = is_row ? odd->width : 1;
    for (int c = 0; c < columns; c++) {
        const Lanes *up = is_row ? &sheet->on[rising(odd, i, c)] : &sheet->gaps;
        const Lanes *down = is_row ? &sheet->on[falling(odd, i, c)] : &sheet->gaps;
        EACH_LANE safe[c].at[lane] = ~(up->at[lane] | down->at[lane] | sheet->gaps.at[lane]);
    }
    return columns;
}

/* Makes a table for each two rows of the odd class: by their two columns, the sheet's placements
 * that attack neither square. Returns how many tables there are. */
INLINE int fill_tables(Lanes *tables, const Sheet *sheet, const Class *odd) {
    int count = odd->size ? (odd->size + 1) / 2 : 1;
    for (int t = 0; t < count; t++, tables += TABLE_ENTRIES) {
        Lanes low[SIDE], high[SIDE];
        int lows = find_safe(sheet, odd, 2 * t, low);
        int highs = find_safe(sheet, odd, 2 * t + 1, high);
        for (int b = 0; b < highs; b++)
            for (int a = 0; a < lows; a++)
                EACH_LANE tables[16 * b + a].at[lane] = low[a].at[lane] & high[b].at[lane];
    }
    return count;
}

/* Adds the pairs that these even groups have made to the first colour's counts. For the second
 * colour, multiplies them by the counts of the first on the other columns. */
INLINE void settle(Colours *job, const Group *evens, int lanes) {
    const Group *odds = job->listings[ODD].groups;
    const int odd_count = job->listings[ODD].group_count;
    for (int lane = 0; lane < lanes; lane++) {
        uint32_t *counts = job->counts + evens[lane].rank * job->ranks[ODD];
        if (!job->is_second) {
            for (int g = 0; g < odd_count; g++) counts[odds[g].rank] += job->pairs[g].at[lane];
            continue;
        }
        uint64_t sum = 0; /* of under 2^32 pairs, times counts under 2^28 and weights up to 4 */
        for (int g = 0; g < odd_count; g++) {
            uint64_t weight = LESSER(evens[lane].weight, odds[g].weight);
            sum += weight * job->pairs[g].at[lane] * counts[odds[g].rank];
        }
        add(&job->total, sum);
    }
}

static int longest_first(const void *a, const void *b) {
    return (int)((const Group *)b)->length - (int)((const Group *)a)->length;
}

/* Counts the pairs of placements, one of each class, that share no diagonal. If a class is too
 * large to list, it counts nothing and returns that class's parity. */
INLINE int join(Append append, Sift sift, Colours *job, const Class classes[2], uint64_t attacked) {
    for (int parity = EVEN; parity <= ODD; parity++) {
        if (!list_class(append, job, &classes[parity], attacked)) return parity;
        if (!job->listings[parity].group_count) return NEITHER;
    }
    Listing *even = &job->listings[EVEN], *odd = &job->listings[ODD];
    /* Groups of much the same length leave the fewest gaps in their sheets. */
    qsort(even->groups, even->group_count, sizeof(Group), longest_first);
    for (int g = 0; g < even->group_count; g += LANES) {
        const Group *evens = even->groups + g;
        int lanes = LESSER(LANES, even->group_count - g);
        memset(job->pairs, 0, odd->group_count * sizeof(Lanes));
        for (int first = 0; first < (int)evens->length; first += SHEET_DEPTH) {
            Sheet sheet;
            fill_sheet(&sheet, &classes[EVEN], evens, lanes, first);
            /* With a constant number of tables, the compiler unrolls the innermost loop. */
            switch (fill_tables(job->tables, &sheet, &classes[ODD])) {
            case 1: sift(job->tables, 1, odd->groups, odd->group_count, job->pairs); break;
            case 2: sift(job->tables, 2, odd->groups, odd->group_count, job->pairs); break;
            case 3: sift(job->tables, 3, odd->groups, odd->group_count, job->pairs); break;
            case 4: sift(job->tables, 4, odd->groups, odd->group_count, job->pairs); break;
            }
        }
        settle(job, evens, lanes);
    }
    return NEITHER;
}

/* One copy of `join` for each path, with that path's two loops compiled into it. */
static int join_portable(Colours *job, const Class classes[2], uint64_t attacked) {
    return join(append_portable, sift_portable, job, classes, attacked);
}
#ifdef X86_PATHS
AVX2 static int join_avx2(Colours *job, const Class classes[2], uint64_t attacked) {
    return join(append_avx2, sift_avx2, job, classes, attacked);
}
AVX512_POPCOUNT static int join_avx512(Colours *job, const Class classes[2], uint64_t attacked) {
    return join(append_avx512, sift_avx512, job, classes, attacked);
}
#endif

/* Counts one colour's placements that avoid the diagonals `attacked`. */
static void tally(Colours *job, const Class classes[2], uint64_t attacked) {
    int parity = *job->stop ? NEITHER : job->join(job, classes, attacked);
    if (parity == NEITHER) return;
    /* A placed queen shortens the other class's list too, so the joins shrink in sum. */
    const Class *large = &classes[parity];
    Class rest[2] = {classes[EVEN], classes[ODD]};
    memcpy(rest[parity].rows, large->rows + 1, --rest[parity].size);
    EACH_BIT(c, open_columns(job, large, 0, attacked)) {
        rest[parity].taken = large->taken | 1u << c;
        tally(job, rest, attacked | diagonals(large, 0, c));
    }
}

/* Sorts the rows into classes. False if those of one parity have not as many rows as columns. */
static bool classify(const Board *board, Class classes[2][2]) {
    for (int parity = EVEN; parity <= ODD; parity++) {
        int width = (board->n + 1 - parity) / 2;
        classes[WHITE][parity] = classes[BLACK][parity] = (Class){.parity = parity, .width = width};
        classes[BLACK][parity].to_white = (1u << width) - 1;
    }
    /* From the centre outwards, since a queen there attacks the most squares. */
    for (int i = 0; i < board->n; i++) {
        int row = board->n / 2 + (i % 2 ? -(i + 1) / 2 : i / 2);
        int parity = board->allowed[row] & EVEN_COLUMNS ? EVEN : ODD;
        Class *class = &classes[(row + parity) % 2][parity];
        class->rows[class->size++] = row;
    }
    return classes[WHITE][EVEN].size + classes[BLACK][EVEN].size == classes[WHITE][EVEN].width;
}

/* A solution counts as the lesser of the weights of its even and of its odd white columns. False
 * if there is no memory for it. */
static bool count_by_colour(const Board *board, const uint8_t *weights[2], Join *join,
                            const volatile char *stop, Total *total) {
    *total = (Total){0};
    Class classes[2][2];
    if (!classify(board, classes)) return true;
    /* Aligned by hand, since not every C library has aligned_alloc. */
    char *memory = malloc(sizeof(Colours) + sizeof(Lanes));
    if (!memory) return false;
    Colours *job = (Colours *)(memory + sizeof(Lanes) - (uintptr_t)memory % sizeof(Lanes));
    job->board = board, job->join = join, job->stop = stop, job->total = *total;
    for (int parity = EVEN; parity <= ODD; parity++) {
        const Class *white = &classes[WHITE][parity];
        job->weights[parity] = weights[parity];
        job->ranks[parity] = 0;
        for (uint32_t set = (1u << white->size) - 1; set < 1u << white->width; set = next_set(set))
            if (weights[parity][set]) job->rank[parity][set] = job->ranks[parity]++;
    }
    job->counts = calloc(job->ranks[EVEN] * job->ranks[ODD] + 1, sizeof(uint32_t));
    bool had_memory = job->counts != NULL;
    /* The colour with fewer queens goes first: no count of it is above 8! * 7!, so it fits. */
    int first = 2 * (classes[WHITE][EVEN].size + classes[WHITE][ODD].size) > board->n;
    for (int turn = 0; turn < 2 && had_memory; turn++) {
        job->is_second = turn;
        tally(job, classes[first ^ turn], 0);
    }
    *total = job->total;
    free(job->counts), free(memory);
    return had_memory;
}
