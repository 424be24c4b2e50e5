// The commands. Each returns the exit status, or throws BadInput.
#pragma once

#include <string>
#include <vector>

namespace torchext {

constexpr int kFine = 0;
constexpr int kErrorFound = 1;
constexpr int kBadUsage = 2;

// An option that was not given is empty.
struct Arguments {
  std::vector<std::string> files;
  std::string python, torch, gpu, allow, kind, from, output;
  bool as_json = false;
};

int inspect(const Arguments& arguments);
int doctor(const Arguments& arguments);
int explain(const Arguments& arguments);
int new_project(const Arguments& arguments);
int merge(const Arguments& arguments);

// The files are a command, whose use of torch.utils.cpp_extension is routed to the pip package.
int run_rerouted(const Arguments& arguments);

// The files are a link command. The output is where to list what the linker read.
int link_and_audit(const Arguments& arguments);

// The second half of the test <name>.cuda: does every kernel have code for this GPU?
int check_kernels(const Arguments& arguments);

}  // namespace torchext
