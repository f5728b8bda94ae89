"""The C that this project adds to mypyc's, and its changes to the hot functions."""

import re
import sys

# The C compiler takes mypyc's test for a negative index, and its freeing of objects, to be usual.
# Saying that they are not makes the search 3 to 11% faster.
IN_BOUNDS = re.compile(r"((cpy_r_\w+) = \(uint64_t\)\w+ < \(uint64_t\)\w+;\s+if \()\2\)")
RARE = """
#ifdef __GNUC__
CPy_COLD void _Py_Dealloc(PyObject *);
CPy_COLD void CPy_AddTraceback(const char *, const char *, int, PyObject *);
#endif
"""
# Python runs signal handlers while it multiplies large integers, and mypyc aborts if one raises,
# as that of Ctrl-C does. This puts the exception off until interpreted code runs.
UNINTERRUPTED = """
static int raise_later(void *error) {
    PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_DECREF(error);
    return -1;
}
static PyObject *multiply(PyObject *a, PyObject *b) {
    PyObject *result, *type, *error, *traceback;
    while (!(result = PyNumber_Multiply(a, b)) && !PyErr_ExceptionMatches(PyExc_MemoryError)
           && !PyErr_ExceptionMatches(PyExc_OverflowError)) {
        PyErr_Fetch(&type, &error, &traceback);
        PyErr_NormalizeException(&type, &error, &traceback);
        Py_DECREF(type);
        Py_XDECREF(traceback);
        Py_AddPendingCall(raise_later, error);
    }
    return result;
}
#define PyNumber_Multiply multiply
#include "int_ops.c"
#undef PyNumber_Multiply
"""
# mypyc would build an extension per module, only to call the function in one of the library's
# capsules. With this second module in the library, csp/_loading.py makes that call.
STARTER = """
#include <Python.h>
static PyObject *start(PyObject *self, PyObject *capsule) {
    void *function = PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));
    return function ? ((PyObject *(*)(void))function)() : NULL;
}
static PyMethodDef methods[] = {{"start", start, METH_O}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "csp._starter", NULL, 0, methods};
PyMODINIT_FUNC PyInit__starter(void) { return PyModuleDef_Init(&module); }
"""


def with_hints(hot_code: str) -> str:
    """Tell the C compiler which branches are usual."""
    hinted, count = IN_BOUNDS.subn(r"\1likely(\2))", hot_code)
    if not count:
        sys.exit("building: FUNCTION or IN_BOUNDS no longer matches the C that mypyc writes")
    return hinted
