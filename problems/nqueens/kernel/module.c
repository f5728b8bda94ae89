/* The Python module of the counting kernel: it checks the arguments, and picks the path. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "colours.h"
#include "meeting.h"

typedef struct {
    const char *name;
    Meet *meet;
    Join *join;
} Path;

/* The paths that this CPU can run, fastest first. */
static Path paths[3];
static int path_count;

static void find_paths(void) {
#ifdef X86_PATHS
    /* The first CPUs with AVX-512 cannot count the bits of a vector. */
    Join *widest = __builtin_cpu_supports("avx512vpopcntdq") ? join_avx512 : join_avx2;
    if (has_avx512()) paths[path_count++] = (Path){"avx512", meet_avx512, widest};
    if (has_avx2()) prepare_avx2(), paths[path_count++] = (Path){"avx2", meet_avx2, join_avx2};
#endif
    paths[path_count++] = (Path){"portable", meet_portable, join_portable};
}

static const Path *read_path(const char *name) {
    for (int i = 0; i < path_count; i++)
        if (!name || !strcmp(name, paths[i].name)) return &paths[i];
    PyErr_Format(PyExc_ValueError, "this CPU has no path called '%s'", name);
    return NULL;
}

static bool read_board(PyObject *rows, Board *board) {
    Py_ssize_t n = PyTuple_GET_SIZE(rows);
    if (n > MAX_N) {
        PyErr_Format(PyExc_ValueError, "a board has at most %d rows, not %zd", MAX_N, n);
        return false;
    }
    board->n = n;
    board->open = (1ull << n) - 1;
    for (Py_ssize_t r = 0; r < n; r++) {
        int overflow; /* then the mask is -1 */
        long long mask = PyLong_AsLongLongAndOverflow(PyTuple_GET_ITEM(rows, r), &overflow);
        if (mask == -1 && PyErr_Occurred()) return false;
        if (mask < 0 || mask > board->open) {
            PyErr_Format(PyExc_ValueError, "row %zd is not a mask of %zd columns", r, n);
            return false;
        }
        board->allowed[r] = mask;
    }
    return true;
}

static bool read_weights(PyObject *pair, const Board *board, const uint8_t *weights[2]) {
    Py_ssize_t lengths[2];
    if (!PyTuple_CheckExact(pair)) { /* the items of a list could be freed while the count runs */
        PyErr_SetString(PyExc_TypeError, "weights must be a tuple");
        return false;
    }
    if (!PyArg_Parse(pair, "(y#y#)", &weights[EVEN], &lengths[EVEN], &weights[ODD], &lengths[ODD]))
        return false;
    const char *fault = NULL;
    if (board->n > MAX_COLOURED_N) fault = "the board is too large to count by colour";
    else if (lengths[EVEN] != 1 << (board->n + 1) / 2 || lengths[ODD] != 1 << board->n / 2)
        fault = "there must be a weight for each set of even columns, and of odd columns";
    for (int r = 0; r < board->n; r++)
        if (board->allowed[r] & EVEN_COLUMNS && board->allowed[r] & ~EVEN_COLUMNS)
            fault = "with weights, each row's squares must be of one colour";
    if (fault) PyErr_SetString(PyExc_ValueError, fault);
    return !fault;
}

/* Counts by colour if there are weights. */
static PyObject *run(const Board *board, const uint8_t *weights[2], const Path *path,
                     const volatile char *stop) {
    Total total;
    bool had_memory;
    Py_BEGIN_ALLOW_THREADS
    had_memory = weights[EVEN] ? count_by_colour(board, weights, path->join, stop, &total)
                               : count_by_meeting(board, path->meet, stop, &total);
    Py_END_ALLOW_THREADS
    if (!had_memory) return PyErr_NoMemory();
    if (*stop) return PyErr_Format(PyExc_InterruptedError, "the count was stopped");
    char hex[33];
    snprintf(hex, sizeof hex, "%016" PRIx64 "%016" PRIx64, total.high, total.low);
    return PyLong_FromString(hex, NULL, 16);
}

static PyObject *count(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs) {
    static char *names[] = {"rows", "stop", "path", "weights", NULL};
    PyObject *rows, *pair = Py_None, *result = NULL;
    const char *name = NULL;
    Py_buffer stop = {.buf = "", .len = 1};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O!|$w*zO:count", names, &PyTuple_Type, &rows,
                                     &stop, &name, &pair))
        return NULL;
    Board board;
    const Path *path;
    const uint8_t *weights[2] = {NULL};
    if (stop.len != 1)
        PyErr_SetString(PyExc_ValueError, "stop must be one byte long");
    else if (read_board(rows, &board) && (path = read_path(name)) &&
             (pair == Py_None || read_weights(pair, &board, weights)))
        result = run(&board, weights, path, stop.buf);
    PyBuffer_Release(&stop);
    return result;
}

static PyObject *list_paths(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    PyObject *names = PyTuple_New(path_count);
    for (int i = 0; names && i < path_count; i++) {
        PyObject *name = PyUnicode_FromString(paths[i].name);
        if (name) PyTuple_SET_ITEM(names, i, name);
        else Py_CLEAR(names);
    }
    return names;
}

static PyMethodDef methods[] = {
    {"count", (PyCFunction)(void (*)(void))count, METH_VARARGS | METH_KEYWORDS,
     "Count the solutions whose queens stand on allowed squares, given as a mask for each row."},
    {"paths", list_paths, METH_NOARGS, "Name the paths that this CPU can run, fastest first."},
    {0},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "problems.nqueens._kernel", .m_methods = methods};

PyMODINIT_FUNC PyInit__kernel(void) {
    if (!path_count) find_paths();
    return PyModule_Create(&definition);
}
