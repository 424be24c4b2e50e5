// The copy of TorchExtension that this program is part of. Each throws BadInput if it cannot tell.
#pragma once

#include "base/text.h"

namespace torchext {

// The folder that holds TorchExtensionConfig.cmake.
std::string cmake_package_folder();

// The folder of the Python package that pip installed with this program.
std::string python_package_folder();

// A program of the environment that holds this one, else its bare name for a search of PATH.
std::string own_program(const std::string& name);

// Replaces this process with the main() of a module of the Python package.
[[noreturn]] void exec_python_module(const std::string& module, const Words& arguments);

// Where this copy came from, as a URL that pip can install.
std::string own_origin();

// A URL or a local path, as a URL that pip can install.
std::string as_url(const std::string& place);

}  // namespace torchext
