// A module with no torch header, whose `value` is the string that the macro VALUE gives.
#include <Python.h>

#ifndef VALUE
#define VALUE "unset"
#endif
#define JOIN(left, right) left##right
#define INIT_FUNCTION(name) JOIN(PyInit_, name)

PyMODINIT_FUNC INIT_FUNCTION(TORCH_EXTENSION_NAME)() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "reporting"};
  PyObject* module = PyModule_Create(&definition);
  PyModule_AddStringConstant(module, "value", VALUE);
  return module;
}
