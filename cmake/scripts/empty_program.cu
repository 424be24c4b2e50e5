// What a toolkit must be able to build. The header holds its range of host compilers.
#include <crt/host_config.h>

int main() { return 0; }
