// A module that needs neither pybind11 nor torch's headers.
#include <Python.h>

#define JOIN(left, right) left##right
#define INIT_FUNCTION(name) JOIN(PyInit_, name)

PyMODINIT_FUNC INIT_FUNCTION(TORCH_EXTENSION_NAME)() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "native"};
  PyObject* module = PyModule_Create(&definition);
  PyModule_AddIntConstant(module, "answer", 42);
  return module;
}
