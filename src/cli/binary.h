#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "fatbin/architecture.h"

namespace torchext {

// What a library or program holds, read without loading it.
struct Binary {
  nlohmann::json fingerprint;  // null if it has none
  std::string machine;
  std::string soname;
  std::vector<std::string> needed;
  std::string search_path;
  std::vector<Architectures> device_code;
  // The inputs of a device link. The driver links their PTX if the result has no code for the GPU.
  std::vector<Architectures> relocatable_device_code;
};

// Throws BadInput, with the path in its message.
Binary read_binary(const std::string& path);

}  // namespace torchext
