// The copy of TorchExtension that this program is part of. Each throws BadInput if it cannot tell.
#pragma once

#include <string>

namespace torchext {

// The folder that holds TorchExtensionConfig.cmake.
std::string cmake_package_folder();

// The folder of the Python package that pip installed with this program.
std::string python_package_folder();

// The interpreter of the environment that holds this program.
std::string own_interpreter();

// Where this copy came from, as a URL that pip can install.
std::string own_origin();

// A URL or a local path, as a URL that pip can install.
std::string as_url(const std::string& place);

}  // namespace torchext
