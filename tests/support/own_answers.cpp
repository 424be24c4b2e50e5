// Prints a libtorch's own account of how it was built.
#include <ATen/Version.h>

#include <iostream>

int main() { std::cout << at::show_config(); }
