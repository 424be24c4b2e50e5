/* `class` would not compile as C++. */
int from_c(void) {
  const int class = 7;
  return class;
}
