#include "environment/toolkit.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "environment/target.h"

namespace torchext {
namespace {

int print_toolkit(const Arguments& arguments) {
  const auto [torch, python] = find_torch(arguments["python"], arguments["torch"]);
  Toolkit toolkit = find_toolkit(torch, python);
  if (torch.cuda.empty()) {
    toolkit.problem =
        "[cuda-missing]: " + torch.description() +
        " is built without CUDA, so no toolkit suits it.\nInstall a CUDA build of torch.";
  } else if (toolkit.nvcc.empty() && arguments.has("install")) {
    install_toolkit(torch, python);
    toolkit = find_toolkit(torch, python);
  }
  if (arguments.has("json")) {
    const auto architectures = split(toolkit.architectures, ";");
    const nlohmann::json answer{{"folder", toolkit.folder()},
                                {"version", toolkit.version},
                                {"architectures", architectures},
                                {"problem", toolkit.problem},
                                {"requirement", toolkit_requirement(torch)},
                                {"torch_cuda", torch.cuda},
                                {"torch_standard", toolkit.standard},
                                {"is_isolated", python && python->is_isolated}};
    std::cout << answer.dump(2, ' ', /*ensure_ascii=*/true,
                             nlohmann::json::error_handler_t::replace)
              << '\n';
  } else if (toolkit.nvcc.empty()) {
    std::cerr << toolkit.problem << '\n';
  } else {
    std::cout << toolkit.folder() << '\n';
  }
  return toolkit.nvcc.empty() ? kErrorFound : kFine;
}

}  // namespace

const Command kToolkit{"toolkit [--install] [OPTION]...",
                       "Print the folder of the CUDA toolkit that suits the active torch.",
                       "export CUDA_HOME=$(torchext toolkit --install)",
                       {"no file", 0, 0},
                       {{"--install", "if none suits, fetch one into the per-user cache first"},
                        kPythonFlag,
                        kTorchFlag,
                        kJsonFlag},
                       print_toolkit};

}  // namespace torchext
