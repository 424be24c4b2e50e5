// What a toolkit must be able to compile and link.
int main() { return 0; }
