#include <gtest/gtest.h>

#include <random>

#include "base/mapped_file.h"
#include "binary/elf_file.h"
#include "binary/fatbin.h"

namespace torchext {
namespace {

using Variant = Architecture::Variant;

template <typename T>
void put(std::string& bytes, std::size_t offset, T value) {
  std::memcpy(&bytes.at(offset), &value, sizeof value);
}

std::string fat_binary(const Architectures& architectures) {
  std::string bytes(16, '\0');
  for (const auto& code : architectures) {
    std::string entry(64 + 8, '\0');
    put<std::uint16_t>(entry, 0, code.is_ptx ? 1 : 2);
    put<std::uint32_t>(entry, 4, 64);
    put<std::uint64_t>(entry, 8, 8);
    put<std::uint32_t>(entry, 28, code.capability);
    put<std::uint64_t>(entry, 40, static_cast<std::uint64_t>(code.variant) << 20U);
    bytes += entry;
  }
  put<std::uint32_t>(bytes, 0, 0xBA55ED50);
  put<std::uint16_t>(bytes, 6, 16);
  put<std::uint64_t>(bytes, 8, bytes.size() - 16);
  return bytes;
}

// Damages copies of `original` within its first `reach` bytes, and counts those that are refused.
// Any outcome but a result or BadInput fails the test, or trips a sanitizer.
template <typename Reader>
int count_refusals(Bytes original, std::size_t reach, int rounds, const Reader& reader) {
  std::mt19937 random(1);
  int refusals = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::size_t size = round % 8 == 0 ? 1 + random() % original.size() : original.size();
    std::vector<char> copy(original.begin(), original.begin() + size);
    for (int change = 0; change < 4; ++change) {
      copy[random() % std::min(reach, size)] = static_cast<char>(random());
    }
    try {
      reader(Bytes(copy.data(), copy.size()));
    } catch (const BadInput&) {
      ++refusals;
    }
  }
  return refusals;
}

TEST(FatBinary, RandomListsReadBackAcrossPadding) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    Architectures written;
    for (auto count = random() % 6; count > 0; --count) {
      written.insert({random() % 2 == 0, static_cast<std::uint32_t>(50 + random() % 80),
                      static_cast<Variant>(random() % 3)});
    }
    const auto all = read_fat_binaries(fat_binary(written) + std::string(random() % 9, '\0') +
                                       fat_binary(written));
    ASSERT_EQ(all.size(), 2U);
    EXPECT_EQ(names(all[1]), names(written));
  }
}

TEST(FatBinary, DamageIsReadOrRefused) {
  const std::string bytes = fat_binary({{false, 80}, {false, 90, Variant::kExact}, {true, 90}});
  EXPECT_GT(count_refusals(bytes, bytes.size(), 5000, read_fat_binaries), 500);
}

TEST(Elf, DamageIsReadOrRefused) {
  const MappedFile self("/proc/self/exe");
  EXPECT_FALSE(ElfFile(self.bytes()).dynamic_section().needed.empty());
  EXPECT_FALSE(ElfFile(self.bytes()).section(".text").empty());
  const auto read_all = [](Bytes bytes) {
    const ElfFile elf(bytes);
    elf.note(1);
    elf.dynamic_section();
    elf.section(".nv_fatbin");
  };
  EXPECT_GT(count_refusals(self.bytes(), 1024, 500, read_all), 50);
}

TEST(Architecture, RunsOnTheGpusThatNvidiaPromises) {
  const auto gpus = [](Architecture code) {
    std::vector<unsigned> all;
    for (const unsigned gpu : {80, 86, 90, 100, 103, 120}) {
      if (runs_on({code}, gpu)) {
        all.push_back(gpu);
      }
    }
    return all;
  };
  using Gpus = std::vector<unsigned>;
  EXPECT_EQ(gpus({false, 80}), (Gpus{80, 86}));
  EXPECT_EQ(gpus({false, 86}), (Gpus{86}));
  EXPECT_EQ(gpus({true, 90}), (Gpus{90, 100, 103, 120}));
  EXPECT_EQ(gpus({true, 100, Variant::kExact}), (Gpus{100}));
  EXPECT_EQ(gpus({true, 100, Variant::kFamily}), (Gpus{100, 103}));
}

TEST(Architecture, AJetsonNeedsCodeOfItsOwnBeforeCuda13_2) {
  const auto machine_code = [](std::uint32_t capability) {
    return Architectures{{false, capability, Architecture::Variant::kPlain}};
  };
  EXPECT_FALSE(runs_on(machine_code(80), 87, {12, 6}));
  EXPECT_TRUE(runs_on(machine_code(80), 87, {13, 2}));
  EXPECT_TRUE(runs_on(machine_code(87), 87, {12, 6}));
  EXPECT_TRUE(runs_on({{true, 80, Architecture::Variant::kPlain}}, 87, {12, 6}));
  EXPECT_TRUE(runs_on(machine_code(101), 110, {13, 0}));
  EXPECT_FALSE(runs_on(machine_code(100), 101, {12, 9}));
}

}  // namespace
}  // namespace torchext
