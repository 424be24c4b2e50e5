#include <gtest/gtest.h>

#include "base/hash.h"
#include "compile/command/compile_command.h"

namespace torchext {
namespace {

CompileCommand command_of(std::string_view line) {
  const auto words = split(line, " ");
  CompileSettings settings;
  settings.is_cuda = words[0] == "nvcc";
  return {settings, {words.begin(), words.end()}};
}

TEST(Options, EverySpellingGivesTheValue) {
  EXPECT_EQ(command_of("g++ -Ia -I b -isystem c").values_of("-I"), (Words{"a", "b"}));
  EXPECT_EQ(command_of("nvcc -ccbin a -ccbin=b --compiler-bindir c").values_of("-ccbin"),
            (Words{"a", "b", "c"}));
  EXPECT_EQ(command_of("nvcc -t2 -t 3 --threads=4").values_of("--threads"), (Words{"2", "3", "4"}));
}

TEST(Options, AValueIsNeverTakenForAnOption) {
  EXPECT_FALSE(command_of("g++ -o -C.o -Xlinker -E -c a.cpp").has(Effect::kWholeSource));
  EXPECT_FALSE(command_of("g++ -Xlinker -E -c a.cpp").has(Effect::kNoObject));
  EXPECT_FALSE(command_of("nvcc -g -O3 -Xptxas -O0 -c a.cu").is_debug_build());
  EXPECT_TRUE(command_of("nvcc -O3 -Xcompiler -g,-O0 -c a.cu").is_debug_build());
}

TEST(Options, TheLongestSpellingDecides) {
  EXPECT_FALSE(command_of("g++ -include a.h -Wp,-DA -MP").has(Effect::kWholeSource));
  for (const char* option : {"-include-pch a.pch", "-Wp,-C", "-MJ a.json"}) {
    EXPECT_TRUE(command_of(concat({"g++ ", option})).has(Effect::kWholeSource)) << option;
  }
  EXPECT_TRUE(command_of("g++ -stdlib=libc++").values_of("-std").empty());
}

TEST(Options, ARowServesItsOwnDriver) {
  EXPECT_TRUE(command_of("nvcc --keep").has(Effect::kWholeSource));
  EXPECT_FALSE(command_of("g++ --keep").has(Effect::kWholeSource));
}

TEST(Options, TheCommandLineComesBackWhole) {
  const char* line = "nvcc -dc -unknown x -Xcompiler -fPIC -x cu -c a.cu -o a.o";
  const CompileCommand command = command_of(line);
  EXPECT_EQ(join(command.whole()), line);
  EXPECT_EQ(command.source + " " + command.object, "a.cu a.o");
}

// The example of FIPS 180.
TEST(ContentHash, IsSha256) {
  EXPECT_EQ(content_hash("abc"),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace torchext
