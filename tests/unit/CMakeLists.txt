find_package(GTest REQUIRED)
add_executable(readers_test readers_test.cpp machine_test.cpp)
target_link_libraries(readers_test PRIVATE torchext_core GTest::gtest_main -fsanitize=fuzzer-no-link)
add_test(NAME readers COMMAND readers_test)
