// Stands for an op library. __FILE__ is here because every TORCH_CHECK holds it.
extern "C" const char* where() { return __FILE__; }
extern "C" int answer() { return 42; }
